// A graph's launches cannot be changed when it is launched. So in a program with regions, each
// executable graph gets its replicas as it is built: its nodes are given the sizes that pick them,
// and afterwards get their own back.
#include "cudart/graphs.h"
#include "core/devices.h"
#include "core/index.h"
#include "core/replicas.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Executable executable; // First, as the key.
  const Cudart *cudart;
  GpuContext context;
  Buffer kernels;  // GraphKernel, sorted and distinct.
  Buffer replicas; // Kernel *, which it has reserved.
  bool may_run_any;
} KnownGraph;

// cudart cannot be asked for the bodies of a conditional node.
typedef struct {
  const GpuGraphNode *node; // First, as the key.
  Buffer bodies;            // GpuGraph *
} Conditional;

typedef struct {
  GpuGraphNode *node;
  size_t shared_bytes;
} ChangedNode;

// One walk through a graph.
typedef struct {
  KnownGraph *known;
  GpuGraph *graph;
  const Device *device; // NULL unless it is to pick replicas.
  Buffer changed;       // ChangedNode
  GpuStatus error_before;
} Walk;

static void *known_graphs, *conditionals;

static void *find_by_key(void *const *tree, const void *key) {
  void *const *found = (void *const *)tfind((const void *)&key, tree, compare_words);
  return found ? *found : NULL;
}

static int compare_kernels(const GraphKernel *a, const GraphKernel *b) {
  int order = compare_words(a, b);
  return order ? order : (a->shared_bytes > b->shared_bytes) - (a->shared_bytes < b->shared_bytes);
}

static void add_kernel(KnownGraph *known, const void *function, size_t shared_bytes) {
  GraphKernel added = {function, shared_bytes % 2 ? shared_bytes % REPLICA_PERIOD_BYTES : 0};
  size_t count = BUFFER_COUNT(GraphKernel, known->kernels);
  size_t place = 0;
  for (size_t end = count; place < end;) {
    size_t middle = (place + end) / 2;
    int order = compare_kernels(&added, &BUFFER_ITEMS(GraphKernel, known->kernels)[middle]);
    if (order == 0)
      return;
    if (order < 0)
      end = middle;
    else
      place = middle + 1;
  }
  put_bytes(&known->kernels, &added, sizeof added);
  known->may_run_any |= known->kernels.failed;
  if (known->kernels.failed)
    return;
  GraphKernel *kernels = BUFFER_ITEMS(GraphKernel, known->kernels);
  memmove(&kernels[place + 1], &kernels[place], (count - place) * sizeof added);
  kernels[place] = added;
}

static Kernel *replica_of(KnownGraph *known, Kernel *owner) {
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, known->replicas); i++)
    if (BUFFER_ITEMS(Kernel *, known->replicas)[i]->owner == owner)
      return BUFFER_ITEMS(Kernel *, known->replicas)[i];
  Kernel *replica = reserve_replica_for_graph(owner);
  if (replica)
    put_bytes(&known->replicas, (void *)&replica, sizeof(Kernel *));
  return replica;
}

// Returns the size that the node has now.
static size_t send_to_replica(Walk *walk, GpuGraphNode *node, const void *function, size_t wanted) {
  size_t count;
  const Stub *copies = find_stubs(walk->device, function, &count);
  if (count == 0 || !copies->kernel)
    return wanted;
  size_t size = size_for_replica(copies, count, replica_of(walk->known, copies->kernel), wanted);
  if (size == wanted)
    return wanted;
  put_bytes(&walk->changed, &(ChangedNode){node, wanted}, sizeof(ChangedNode));
  return !walk->changed.failed && gpu_set_node_shared_bytes(walk->known->cudart, node, size)
             ? size
             : wanted;
}

static void visit_graph(Walk *walk, GpuGraph *graph);

static void visit_bodies(Walk *walk, const GpuGraphNode *node) {
  const Conditional *conditional = find_by_key(&conditionals, node);
  walk->known->may_run_any |= !conditional || conditional->bodies.failed;
  for (size_t i = 0; conditional && i < BUFFER_COUNT(GpuGraph *, conditional->bodies); i++)
    visit_graph(walk, BUFFER_ITEMS(GpuGraph *, conditional->bodies)[i]);
}

static void visit_node(Walk *walk, GpuGraphNode *node) {
  GpuNodeContents contents = gpu_inspect_node(walk->known->cudart, node);
  switch (contents.kind) {
  case NODE_KERNEL:
    if (walk->device)
      contents.shared_bytes = send_to_replica(walk, node, contents.kernel, contents.shared_bytes);
    add_kernel(walk->known, contents.kernel, contents.shared_bytes);
    break;
  case NODE_CHILD:
    visit_graph(walk, contents.child);
    break;
  case NODE_CONDITIONAL:
    visit_bodies(walk, node);
    break;
  case NODE_OTHER:
    break;
  }
}

static void visit_graph(Walk *walk, GpuGraph *graph) {
  GpuGraphNode **nodes;
  size_t count;
  bool is_listed = gpu_list_nodes(walk->known->cudart, graph, &nodes, &count);
  walk->known->may_run_any |= !is_listed;
  for (size_t i = 0; is_listed && i < count; i++)
    visit_node(walk, nodes[i]);
  free((void *)nodes);
}

// Runs aside, since asking about a library's kernel is an error.
static void *walk_graph(void *argument) {
  Walk *walk = argument;
  GpuVisit visit = gpu_enter(walk->known->cudart, walk->known->context);
  visit_graph(walk, walk->graph);
  gpu_leave(visit);
  return NULL;
}

static void free_graph(KnownGraph *known) {
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, known->replicas); i++)
    BUFFER_ITEMS(Kernel *, known->replicas)[i]->graphs--;
  buffer_clear(&known->replicas);
  buffer_clear(&known->kernels);
  free(known);
}

void forget_graph(Executable executable) {
  KnownGraph *known = find_by_key(&known_graphs, executable);
  if (!known)
    return;
  tdelete(known, &known_graphs, compare_words);
  free_graph(known);
}

static bool program_has_regions(void) {
  for (const Module *module = runtime.modules; module; module = module->next)
    if (module->host && module->host->uses_regions)
      return true;
  return runtime.region_count > 0;
}

void *before_graph_build(const Cudart *cudart, GpuGraph *graph, bool may_pick_replicas) {
  Walk *walk = malloc(sizeof *walk);
  KnownGraph *known = malloc(sizeof *known);
  GpuStatus error_before = gpu_waiting_error(cudart);
  GpuContext context;
  if (!walk || !known || !graph || gpu_current_context(cudart, &context) != GPU_OK) {
    gpu_hide_error(cudart, error_before);
    free(walk);
    free(known);
    return NULL;
  }
  *known = (KnownGraph){.cudart = cudart, .context = context};
  *walk = (Walk){.known = known, .graph = graph, .error_before = error_before};
  if (may_pick_replicas && program_has_regions())
    walk->device = attach_device(cudart, context);
  if (runtime.totals_only)
    walk->device = NULL;
  run_aside(walk_graph, walk);
  return walk;
}

bool after_graph_build(void *build, Executable executable) {
  Walk *walk = build;
  KnownGraph *known = walk->known;
  bool may_be_our_failure = !executable && walk->changed.size > 0;
  for (size_t i = 0; i < BUFFER_COUNT(ChangedNode, walk->changed); i++) {
    const ChangedNode *changed = &BUFFER_ITEMS(ChangedNode, walk->changed)[i];
    gpu_set_node_shared_bytes(known->cudart, changed->node, changed->shared_bytes);
  }
  if (walk->changed.size > 0)
    gpu_hide_error(known->cudart, walk->error_before);
  buffer_clear(&walk->changed);
  free(walk);

  if (executable)
    forget_graph(executable);
  known->executable = executable;
  if (!executable || !tsearch(known, &known_graphs, compare_words))
    free_graph(known);
  return may_be_our_failure;
}

void remember_graph_kernel(Executable executable, const void *function, size_t shared_bytes) {
  KnownGraph *known = find_by_key(&known_graphs, executable);
  if (known)
    add_kernel(known, function, shared_bytes);
}

void remember_graph_child(Executable executable, GpuGraph *child) {
  Walk walk = {.known = find_by_key(&known_graphs, executable), .graph = child};
  if (walk.known)
    run_aside(walk_graph, &walk);
}

void remember_conditional_node(const GpuGraphNode *node, GpuGraph *const *bodies, size_t count) {
  Conditional *conditional = find_by_key(&conditionals, node);
  if (!conditional) {
    conditional = calloc(1, sizeof *conditional);
    if (conditional)
      conditional->node = node;
    if (!conditional || !tsearch(conditional, &conditionals, compare_words)) {
      free(conditional);
      return;
    }
  }
  buffer_clear(&conditional->bodies);
  put_bytes(&conditional->bodies, (const void *)bodies, count * sizeof(GpuGraph *));
}

const Buffer *graph_kernels(Executable executable) {
  const KnownGraph *known = find_by_key(&known_graphs, executable);
  return known && !known->may_run_any ? &known->kernels : NULL;
}
