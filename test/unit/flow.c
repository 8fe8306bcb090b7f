// Random graphs, with random walks through them as the true counts.
#include "graph/flow.h"
#include "unit.h"

enum { GRAPHS = 2000, WALKS = 50 };

// Each vertex can go on to the next, so all are reached and all walks end.
static Graph random_graph(GRand *random) {
  Graph graph = graph_new();
  unsigned count = g_rand_int_range(random, 2, 40);
  graph.vertex_count = count;
  for (unsigned vertex = 0; vertex < count; vertex++) {
    graph_add_edge(&graph, vertex, (vertex + 1) % count);
    while (vertex != OUTSIDE && g_rand_double(random) < 0.35)
      graph_add_edge(&graph, vertex, g_rand_int_range(random, 0, (int)count));
  }
  graph_analyse(&graph);
  return graph;
}

static int64_t *walk(const Graph *graph, GRand *random) {
  int64_t *counts = g_new0(int64_t, graph->edges->len);
  for (unsigned at = OUTSIDE, walks = 0; at != OUTSIDE || walks++ < WALKS;) {
    const Vertex *vertex = &graph->vertices[at];
    unsigned edge =
        vertex
            ->out[g_rand_boolean(random) ? 0 : g_rand_int_range(random, 0, (int)vertex->out_count)];
    counts[edge]++;
    at = graph_edge(graph, edge).to;
  }
  return counts;
}

TEST(chords_give_every_count) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GArray) terms = NEW_ARRAY(FlowTerm);
  for (int round = 0; round < GRAPHS; round++) {
    g_auto(Graph) graph = random_graph(random);
    unsigned edges = graph.edges->len;
    g_autofree int64_t *truth = walk(&graph, random);
    g_autofree int64_t *solved = g_new0(int64_t, edges);
    g_autofree double *prices = g_new(double, edges);
    for (unsigned i = 0; i < edges; i++)
      prices[i] = g_rand_double(random);
    g_auto(FlowTree) tree = flow_tree(&graph, prices);
    assert_int_equal(tree.steps->len, graph.vertex_count - 1);
    for (unsigned i = 0; i < edges; i++)
      solved[i] = tree.is_chord[i] ? truth[i] : 0;
    FOR_EACH (FlowStep, step, tree.steps) {
      flow_terms(&graph, *step, terms);
      FOR_EACH (FlowTerm, term, terms) {
        solved[step->edge] += term->negative ? -solved[term->edge] : solved[term->edge];
      }
    }
    assert_memory_equal(solved, truth, edges * sizeof *truth);
    g_autofree unsigned *classes = flow_classes(&graph);
    for (unsigned i = 0; i < edges; i++)
      assert_int_equal(truth[i], truth[classes[i]]);
  }
}

TEST(only_edges_to_a_header_around_them_go_backwards) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (int round = 0; round < GRAPHS; round++) {
    g_auto(Graph) graph = random_graph(random);
    const Vertex *vertices = graph.vertices;
    FOR_EACH (Edge, edge, graph.edges) {
      if (edge->to != OUTSIDE && vertices[edge->to].rank <= vertices[edge->from].rank) {
        assert_true(vertices[edge->to].loop == edge->to &&
                    graph_loop_contains(&graph, edge->to, edge->from));
      }
    }
    for (unsigned rank = 2; rank < graph.order->len; rank++) {
      unsigned at = *AT(unsigned, graph.order, rank);
      unsigned around = vertices[at].loop == at ? vertices[at].parent : vertices[at].loop;
      assert_true(graph_loop_contains(&graph, around, *AT(unsigned, graph.order, rank - 1)));
    }
  }
}

RUN_TESTS(cmocka_unit_test(chords_give_every_count),
          cmocka_unit_test(only_edges_to_a_header_around_them_go_backwards))
