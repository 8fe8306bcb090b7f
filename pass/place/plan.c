// Counting an edge where it is costs an addition each time that it runs. Often its count follows
// from that of an earlier, rarer edge:
//
//     count(edge) = factor * count(anchor)
//
// A factor is a loop's trip count, a condition that is the same in all threads, or a sum or product
// of those. Adding the factor at the anchor counts the edge just as exactly. For example:
//
//     i = the thread's index            entry:  once for each thread
//     if (i < n)                        inside: depends on the thread, so it is its own anchor
//       for (j = 0; j < m; j++)         body:   m * count(inside)
//         x[i] += ...
//
// There are three placements for `body`, and the planner takes the one with the lowest price:
//
//     on the edge:        each thread adds 1, m times
//     at its anchor:      each thread that is inside adds m, once
//     before the check:   one thread adds m * threads, and each that is outside takes m back
//
// A walk in the order of the graph finds each edge's anchor and factor, which are its Derivation.
// Edges that always run equally often form a class, and share one.
#include "place/plan.h"
#include "graph/flow.h"
#include <math.h>

enum { MAX_FACTOR_SIZE = 16, MAX_GUARDS = 4 };

// Prices are in atomic additions.
#define REGISTER_ADD_PRICE 0.1
#define WARP_SUM_PRICE 1.5
#define SITE_PRICE 1e-6 // Prefers fewer sites where all else is equal.
#define ADDS_FOR_FACTOR 3.0
// A branch needs a select as well as the add, which outweighs being a little rarer.
#define ADDS_FOR_BRANCH 1.25
#define RARE 0.2 // The most that a way out can be taken, to pass for a bounds check.
// Threads that fail one mostly do so in whole warps, which then end.
#define BOUNDS_CHECK_DISCOUNT 0.1

typedef struct {
  bool known;
  unsigned anchor;
  const Factor *factor;
} Derivation;

struct Planner {
  const Cfg *cfg;
  bool has_whole_grid;
  unsigned *classes;
  Derivation *derivations; // For the first edge of each class.
  bool *short_nests;       // For each vertex: it heads a loop that fits 32 bits.
  GPtrArray *factors;      // Owns them.
};

static const Factor *make_factor(Planner *planner, Factor factor) {
  factor.size = 1;
  const Factor *parts[] = {factor.left, factor.right};
  for (int i = 0; i < 2; i++) {
    if (parts[i]) {
      factor.size += parts[i]->size;
      factor.pinned |= parts[i]->pinned;
    }
  }
  g_ptr_array_add(planner->factors, g_memdup2(&factor, sizeof factor));
  return planner->factors->pdata[planner->factors->len - 1];
}

static const Factor *product(Planner *planner, const Factor *left, const Factor *right) {
  if (!left || !right)
    return left ? left : right;
  return make_factor(planner, (Factor){.kind = FACTOR_PRODUCT, .left = left, .right = right});
}

static Derivation *derivation_of(const Planner *planner, unsigned edge) {
  return &planner->derivations[planner->classes[edge]];
}

static Derivation scaled(Planner *planner, unsigned edge, Factor by) {
  Derivation derivation = *derivation_of(planner, edge);
  derivation.factor = product(planner, derivation.factor, make_factor(planner, by));
  return derivation;
}

static Derivation derive_loop(Planner *planner, GHashTable *starts, unsigned loop) {
  Factor trips = {.kind = FACTOR_TRIPS, .induction = find_induction(planner->cfg, starts, loop)};
  planner->short_nests[loop] = trips.induction.fits_32_bits;
  if (!trips.induction.has_trip_count)
    return (Derivation){0};
  unsigned entry = planner->cfg->graph.vertices[loop].entry;
  trips.pinned = !is_uniform(trips.induction.start) || !is_uniform(trips.induction.bound);
  Derivation hoisted = trips.pinned ? (Derivation){0} : scaled(planner, entry, trips);
  if (hoisted.known && hoisted.factor->size <= MAX_FACTOR_SIZE)
    return hoisted;
  return (Derivation){true, entry, make_factor(planner, trips)};
}

static Derivation derive_join(Planner *planner, const Vertex *vertex) {
  Derivation sum = *derivation_of(planner, vertex->in[0]);
  for (unsigned i = 1; i < vertex->in_count; i++) {
    const Derivation *other = derivation_of(planner, vertex->in[i]);
    if (!sum.known || !other->known || other->anchor != sum.anchor || i > MAX_FACTOR_SIZE)
      return (Derivation){0};
    sum.factor = make_factor(
        planner, (Factor){.kind = FACTOR_SUM, .left = sum.factor, .right = other->factor});
  }
  return sum;
}

static Derivation derive(Planner *planner, GHashTable *starts, unsigned edge) {
  const Cfg *cfg = planner->cfg;
  unsigned from = graph_edge(&cfg->graph, edge).from;
  const Vertex *source = cfg_source(cfg, edge);
  if (from == OUTSIDE)
    return (Derivation){0};
  if (source->loop == from)
    return derive_loop(planner, starts, from);
  if (source->out_count == 1)
    return derive_join(planner, source);
  Factor test = {.kind = FACTOR_CONDITION};
  test.condition = cfg_condition(cfg, edge, &test.when);
  return test.condition && is_uniform(test.condition) ? scaled(planner, source->in[0], test)
                                                      : (Derivation){0};
}

Planner *planner_new(const Cfg *cfg, bool has_whole_grid) {
  const Graph *graph = &cfg->graph;
  Planner *planner = g_new(Planner, 1);
  *planner = (Planner){cfg,
                       has_whole_grid,
                       flow_classes(graph),
                       g_new0(Derivation, graph->edges->len),
                       g_new0(bool, graph->vertex_count),
                       g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  for (unsigned edge = graph->edges->len; edge-- > 0;) {
    if (cfg_arc(cfg, edge)->kind == ARC_SEGMENT) {
      g_hash_table_insert(starts, cfg_arc(cfg, edge)->block,
                          GUINT_TO_POINTER(graph_edge(graph, edge).from));
    }
  }

  FOR_EACH (unsigned, at, graph->order) {
    const Vertex *vertex = &graph->vertices[*at];
    for (unsigned i = 0; i < vertex->out_count; i++) {
      unsigned edge = vertex->out[i];
      if (derivation_of(planner, edge)->known || cfg_arc(cfg, edge)->kind == ARC_LEAVE)
        continue;
      Derivation derivation = derive(planner, starts, edge);
      bool usable =
          derivation.known && (!derivation.factor || derivation.factor->size <= MAX_FACTOR_SIZE);
      *derivation_of(planner, edge) = usable ? derivation : (Derivation){true, edge, NULL};
    }
  }
  return planner;
}

void planner_free(Planner *planner) {
  g_ptr_array_unref(planner->factors);
  g_free(planner->short_nests);
  g_free(planner->derivations);
  g_free(planner->classes);
  g_free(planner);
}

static double price_in_memory(const Site *site) {
  if (site->negative)
    return BOUNDS_CHECK_DISCOUNT;
  return site->factor && site->factor->pinned ? WARP_SUM_PRICE : 1;
}

static double adds_in_register(const Cfg *cfg, const Site *site) {
  if (site->factor)
    return ADDS_FOR_FACTOR;
  return cfg_arc(cfg, site->edge)->kind == ARC_BRANCH ? ADDS_FOR_BRANCH : 1;
}

static double site_price(const Planner *planner, const Site *site) {
  const Cfg *cfg = planner->cfg;
  if (site->edge == ENTRY_ARC && planner->has_whole_grid)
    return SITE_PRICE;
  double frequency = cfg_arc(cfg, site->edge)->frequency;
  unsigned nest = cfg_nest(cfg, site->edge);
  if (nest == NO_LOOP)
    return SITE_PRICE + frequency * price_in_memory(site);
  double flushes = cfg_arc(cfg, cfg->graph.vertices[nest].entry)->frequency;
  double adds = adds_in_register(cfg, site);
  return SITE_PRICE + frequency * adds * REGISTER_ADD_PRICE + flushes * WARP_SUM_PRICE;
}

typedef struct {
  Site sites[MAX_GUARDS + 1];
  unsigned count;
  double price;
} Placement;

static Placement with_site(const Planner *planner, Placement placement, Site site) {
  g_assert(placement.count < G_N_ELEMENTS(placement.sites));
  placement.sites[placement.count++] = site;
  placement.price += site_price(planner, &site);
  return placement;
}

// Behind a bounds check, it is cheaper to count as if all threads passed, and let the few that do
// not take their share back.
static Placement cheapest_at_anchor(Planner *planner, unsigned anchor, const Factor *factor,
                                    unsigned guards) {
  const Cfg *cfg = planner->cfg;
  Placement direct = with_site(planner, (Placement){0}, (Site){.edge = anchor, .factor = factor});
  bool when;
  if (!planner->has_whole_grid || !factor || factor->pinned || guards == MAX_GUARDS ||
      !cfg_condition(cfg, anchor, &when) || cfg_source(cfg, anchor)->loop != NO_LOOP) {
    return direct;
  }
  unsigned bail = cfg_source(cfg, anchor)->out[when];
  const Derivation *before = derivation_of(planner, cfg_source(cfg, anchor)->in[0]);
  if (cfg_arc(cfg, bail)->probability > RARE)
    return direct;
  Placement all = cheapest_at_anchor(planner, before->anchor,
                                     product(planner, before->factor, factor), guards + 1);
  all = with_site(planner, all, (Site){.edge = bail, .factor = factor, .negative = true});
  return all.price < direct.price ? all : direct;
}

static Placement cheapest(Planner *planner, unsigned edge) {
  const Cfg *cfg = planner->cfg;
  if (!cfg_can_count(cfg, edge))
    return (Placement){.price = INFINITY};
  unsigned nest = cfg_nest(cfg, edge);
  bool once_an_iteration =
      nest != NO_LOOP &&
      planner->classes[edge] == planner->classes[cfg->graph.vertices[nest].out[0]];
  Placement direct = with_site(
      planner, (Placement){0},
      (Site){.edge = edge, .fits_32_bits = once_an_iteration && planner->short_nests[nest]});
  const Derivation *derivation = derivation_of(planner, edge);
  if (!derivation->factor)
    return direct;
  Placement hoisted = cheapest_at_anchor(planner, derivation->anchor, derivation->factor, 0);
  return hoisted.price < direct.price ? hoisted : direct;
}

double plan_price(Planner *planner, unsigned edge) {
  return cheapest(planner, edge).price;
}

void plan_sites(Planner *planner, unsigned edge, unsigned counter, GArray *sites) {
  Placement placement = cheapest(planner, edge);
  g_assert(placement.count > 0); // An edge that no code can count must be in the tree.

  for (unsigned i = 0; i < placement.count; i++)
    placement.sites[i].counter = counter;
  g_array_append_vals(sites, placement.sites, placement.count);
}
