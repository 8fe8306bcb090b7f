// Every edge's count is written as a factor times the count of an earlier edge, its anchor.
#include "place/plan.h"
#include "graph/flow.h"
#include <math.h>

enum { MAX_FACTOR_SIZE = 16, MAX_GUARDS = 4 };
#define REGISTER_ADD_PRICE 0.1
#define WARP_SUM_PRICE 1.5
#define SITE_PRICE 1e-6 // Prefers fewer sites where all else is equal.
#define RARE 0.2
// Threads that fail one mostly do so in whole warps, which then end.
#define BOUNDS_CHECK_DISCOUNT 0.1

typedef struct {
  bool known;
  unsigned anchor;
  const Factor *factor;
} Reach;

struct Planner {
  const Cfg *cfg;
  bool is_kernel;
  unsigned *classes;
  Reach *reaches;     // For the first edge of each class.
  bool *short_nests;  // For each vertex: it heads a loop that fits 32 bits.
  GPtrArray *factors; // Owns them.
};

static const Factor *make_factor(Planner *planner, Factor factor) {
  factor.size = 1;
  const Factor *parts[] = {factor.left, factor.right};
  for (int i = 0; i < 2; i++)
    if (parts[i]) factor.size += parts[i]->size, factor.pinned |= parts[i]->pinned;
  g_ptr_array_add(planner->factors, g_memdup2(&factor, sizeof factor));
  return planner->factors->pdata[planner->factors->len - 1];
}

static const Factor *product(Planner *planner, const Factor *left, const Factor *right) {
  if (!left || !right) return left ? left : right;
  return make_factor(planner, (Factor){.kind = FACTOR_PRODUCT, .left = left, .right = right});
}

static Reach *reach_of(const Planner *planner, unsigned edge) {
  return &planner->reaches[planner->classes[edge]];
}

static Reach scaled(Planner *planner, unsigned edge, Factor by) {
  Reach reach = *reach_of(planner, edge);
  reach.factor = product(planner, reach.factor, make_factor(planner, by));
  return reach;
}

static Reach reach_loop(Planner *planner, GHashTable *starts, unsigned loop) {
  Factor trips = {.kind = FACTOR_TRIPS, .induction = find_induction(planner->cfg, starts, loop)};
  planner->short_nests[loop] = trips.induction.fits_32_bits;
  if (!trips.induction.has_trip_count) return (Reach){0};
  unsigned entry = planner->cfg->graph.vertices[loop].entry;
  trips.pinned = !is_uniform(trips.induction.start) || !is_uniform(trips.induction.bound);
  Reach hoisted = trips.pinned ? (Reach){0} : scaled(planner, entry, trips);
  if (hoisted.known && hoisted.factor->size <= MAX_FACTOR_SIZE) return hoisted;
  return (Reach){true, entry, make_factor(planner, trips)};
}

static Reach reach_join(Planner *planner, const Vertex *vertex) {
  Reach sum = *reach_of(planner, vertex->in[0]);
  for (unsigned i = 1; i < vertex->in_count; i++) {
    const Reach *other = reach_of(planner, vertex->in[i]);
    if (!sum.known || !other->known || other->anchor != sum.anchor || i > MAX_FACTOR_SIZE)
      return (Reach){0};
    sum.factor = make_factor(
        planner, (Factor){.kind = FACTOR_SUM, .left = sum.factor, .right = other->factor});
  }
  return sum;
}

static Reach derive_reach(Planner *planner, GHashTable *starts, unsigned edge) {
  const Cfg *cfg = planner->cfg;
  unsigned from = graph_edge(&cfg->graph, edge).from;
  const Vertex *source = cfg_source(cfg, edge);
  if (from == OUTSIDE) return (Reach){0};
  if (source->loop == from) return reach_loop(planner, starts, from);
  if (source->out_count == 1) return reach_join(planner, source);
  Factor test = {.kind = FACTOR_CONDITION};
  test.condition = cfg_condition(cfg, edge, &test.when);
  return test.condition && is_uniform(test.condition) ? scaled(planner, source->in[0], test)
                                                      : (Reach){0};
}

Planner *planner_new(const Cfg *cfg, bool is_kernel) {
  const Graph *graph = &cfg->graph;
  Planner *planner = g_new(Planner, 1);
  *planner = (Planner){cfg,
                       is_kernel,
                       flow_classes(graph),
                       g_new0(Reach, graph->edges->len),
                       g_new0(bool, graph->vertex_count),
                       g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  for (unsigned edge = graph->edges->len; edge-- > 0;)
    if (cfg_arc(cfg, edge)->kind == ARC_SEGMENT)
      g_hash_table_insert(starts, cfg_arc(cfg, edge)->block,
                          GUINT_TO_POINTER(graph_edge(graph, edge).from));

  FOR_EACH (unsigned, at, graph->order) {
    const Vertex *vertex = &graph->vertices[*at];
    for (unsigned i = 0; i < vertex->out_count; i++) {
      unsigned edge = vertex->out[i];
      if (reach_of(planner, edge)->known || cfg_arc(cfg, edge)->kind == ARC_LEAVE) continue;
      Reach reach = derive_reach(planner, starts, edge);
      bool usable = reach.known && (!reach.factor || reach.factor->size <= MAX_FACTOR_SIZE);
      *reach_of(planner, edge) = usable ? reach : (Reach){true, edge, NULL};
    }
  }
  return planner;
}

void planner_free(Planner *planner) {
  g_ptr_array_unref(planner->factors);
  g_free(planner->short_nests);
  g_free(planner->reaches);
  g_free(planner->classes);
  g_free(planner);
}

static double site_price(const Planner *planner, const Site *site) {
  const Cfg *cfg = planner->cfg;
  if (site->edge == ENTRY_ARC && planner->is_kernel) return SITE_PRICE;
  double frequency = cfg_arc(cfg, site->edge)->frequency;
  unsigned nest = cfg_nest(cfg, site->edge);
  if (nest == NO_LOOP)
    return SITE_PRICE + frequency * (site->negative                         ? BOUNDS_CHECK_DISCOUNT
                                     : site->factor && site->factor->pinned ? WARP_SUM_PRICE
                                                                            : 1);
  double flushes = cfg_arc(cfg, cfg->graph.vertices[nest].entry)->frequency;
  // Branches need a select as well as the add, which outweighs being a little rarer.
  double adds = site->factor ? 3 : cfg_arc(cfg, site->edge)->kind == ARC_BRANCH ? 1.25 : 1;
  return SITE_PRICE + frequency * adds * REGISTER_ADD_PRICE + flushes * WARP_SUM_PRICE;
}

typedef struct {
  Site sites[MAX_GUARDS + 1];
  unsigned count;
  double price;
} Way;

static Way with_site(const Planner *planner, Way way, Site site) {
  way.sites[way.count++] = site;
  way.price += site_price(planner, &site);
  return way;
}

// Behind a bounds check, it is cheaper to count as if all threads passed, and let the few that do
// not take their share back.
static Way cheapest_at_anchor(Planner *planner, unsigned anchor, const Factor *factor,
                              unsigned guards) {
  const Cfg *cfg = planner->cfg;
  Way direct = with_site(planner, (Way){0}, (Site){.edge = anchor, .factor = factor});
  bool when;
  if (!planner->is_kernel || !factor || factor->pinned || guards == MAX_GUARDS ||
      !cfg_condition(cfg, anchor, &when) || cfg_source(cfg, anchor)->loop != NO_LOOP)
    return direct;
  unsigned bail = cfg_source(cfg, anchor)->out[when];
  const Reach *before = reach_of(planner, cfg_source(cfg, anchor)->in[0]);
  if (cfg_arc(cfg, bail)->probability > RARE) return direct;
  Way all = cheapest_at_anchor(planner, before->anchor, product(planner, before->factor, factor),
                               guards + 1);
  all = with_site(planner, all, (Site){.edge = bail, .factor = factor, .negative = true});
  return all.price < direct.price ? all : direct;
}

static Way cheapest(Planner *planner, unsigned edge) {
  const Cfg *cfg = planner->cfg;
  if (cfg_arc(cfg, edge)->kind == ARC_LEAVE) return (Way){.price = INFINITY};
  unsigned nest = cfg_nest(cfg, edge);
  bool once_an_iteration =
      nest != NO_LOOP &&
      planner->classes[edge] == planner->classes[cfg->graph.vertices[nest].out[0]];
  Way direct = with_site(
      planner, (Way){0},
      (Site){.edge = edge, .fits_32_bits = once_an_iteration && planner->short_nests[nest]});
  const Reach *reach = reach_of(planner, edge);
  if (!reach->factor) return direct;
  Way hoisted = cheapest_at_anchor(planner, reach->anchor, reach->factor, 0);
  return hoisted.price < direct.price ? hoisted : direct;
}

double plan_price(Planner *planner, unsigned edge) { return cheapest(planner, edge).price; }

void plan_sites(Planner *planner, unsigned edge, unsigned counter, GArray *sites) {
  Way way = cheapest(planner, edge);
  for (unsigned i = 0; i < way.count; i++) way.sites[i].counter = counter;
  g_array_append_vals(sites, way.sites, way.count);
}
