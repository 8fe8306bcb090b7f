// Remembers which kernels each executable graph runs, so that they can be drained after it.
//
// A graph's launches cannot be changed when it is launched. So in a program with regions, each
// executable graph gets its banks as it is built: its nodes are given the sizes that pick them, and
// afterwards get their own back.
#include "core/state.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  cudaGraphExec_t executable; // First, as the key.
  const HostModule *host;
  int ordinal;
  Buffer kernels; // GraphKernel, sorted and distinct.
  Buffer banks;   // Kernel *, which it has reserved.
  bool may_run_any;
} KnownGraph;

// cudart cannot be asked for the bodies of a conditional node.
typedef struct {
  cudaGraphNode_t node; // First, as the key.
  Buffer bodies;        // cudaGraph_t
} Conditional;

typedef struct {
  cudaGraphNode_t node;
  size_t shared_bytes;
} ChangedNode;

// One walk through a graph.
typedef struct {
  KnownGraph *known;
  cudaGraph_t graph;
  const Device *device; // NULL unless it is to pick banks.
  Buffer changed;       // ChangedNode
  cudaError_t error_before;
} Walk;

static void *known_graphs, *conditionals;

static int compare_keys(const void *left, const void *right) {
  uintptr_t a = *(const uintptr_t *)left;
  uintptr_t b = *(const uintptr_t *)right;
  return (a > b) - (a < b);
}

static void *find_by_key(void *const *tree, const void *key) {
  void *const *found = (void *const *)tfind((const void *)&key, tree, compare_keys);
  return found ? *found : NULL;
}

static int compare_kernels(const GraphKernel *a, const GraphKernel *b) {
  int order = compare_keys(a, b);
  return order ? order : (a->shared_bytes > b->shared_bytes) - (a->shared_bytes < b->shared_bytes);
}

static void add_kernel(KnownGraph *known, const void *function, size_t shared_bytes) {
  GraphKernel added = {function, shared_bytes % 2 ? shared_bytes % BANK_PERIOD_BYTES : 0};
  size_t count = BUFFER_COUNT(GraphKernel, known->kernels);
  size_t place = 0;
  for (size_t end = count; place < end;) {
    size_t middle = (place + end) / 2;
    int order = compare_kernels(&added, &BUFFER_ITEMS(GraphKernel, known->kernels)[middle]);
    if (order == 0) return;
    if (order < 0)
      end = middle;
    else
      place = middle + 1;
  }
  put_bytes(&known->kernels, &added, sizeof added);
  known->may_run_any |= known->kernels.failed;
  if (known->kernels.failed) return;
  GraphKernel *kernels = BUFFER_ITEMS(GraphKernel, known->kernels);
  memmove(&kernels[place + 1], &kernels[place], (count - place) * sizeof added);
  kernels[place] = added;
}

static Kernel *bank_of(KnownGraph *known, Kernel *owner) {
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, known->banks); i++)
    if (BUFFER_ITEMS(Kernel *, known->banks)[i]->owner == owner)
      return BUFFER_ITEMS(Kernel *, known->banks)[i];
  Kernel *bank = reserve_bank_for_graph(owner);
  if (bank) put_bytes(&known->banks, (void *)&bank, sizeof(Kernel *));
  return bank;
}

static bool set_size(const HostModule *host, cudaGraphNode_t node, size_t shared_bytes) {
  struct cudaKernelNodeParams parameters;
  if (CUDART(host, cudaGraphKernelNodeGetParams)(node, &parameters) != cudaSuccess) return false;
  parameters.sharedMemBytes = shared_bytes;
  return CUDART(host, cudaGraphKernelNodeSetParams)(node, &parameters) == cudaSuccess;
}

// Returns the size that the node has now.
static size_t send_to_bank(Walk *walk, cudaGraphNode_t node, const void *function, size_t wanted) {
  size_t count;
  const Stub *copies = find_stubs(walk->device, function, &count);
  if (count == 0 || !copies->kernel) return wanted;
  size_t size = size_for_bank(copies, count, bank_of(walk->known, copies->kernel), wanted);
  if (size == wanted) return wanted;
  put_bytes(&walk->changed, &(ChangedNode){node, wanted}, sizeof(ChangedNode));
  return !walk->changed.failed && set_size(walk->known->host, node, size) ? size : wanted;
}

static void visit_kernel_node(Walk *walk, cudaGraphNode_t node) {
  struct cudaKernelNodeParams parameters;
  if (CUDART(walk->known->host, cudaGraphKernelNodeGetParams)(node, &parameters) != cudaSuccess) {
    add_kernel(walk->known, NULL, 0);
    return;
  }
  size_t size = parameters.sharedMemBytes;
  if (walk->device) size = send_to_bank(walk, node, parameters.func, size);
  add_kernel(walk->known, parameters.func, size);
}

static void visit_graph(Walk *walk, cudaGraph_t graph);

static void visit_node(Walk *walk, cudaGraphNode_t node) {
  const HostModule *host = walk->known->host;
  enum cudaGraphNodeType type;
  // Some versions of cudart fail to give the type of a conditional node.
  if (CUDART(host, cudaGraphNodeGetType)(node, &type) != cudaSuccess)
    type = cudaGraphNodeTypeConditional;
  cudaGraph_t child;
  if (type == cudaGraphNodeTypeKernel) {
    visit_kernel_node(walk, node);
  } else if (type == cudaGraphNodeTypeConditional) {
    const Conditional *conditional = find_by_key(&conditionals, node);
    walk->known->may_run_any |= !conditional || conditional->bodies.failed;
    for (size_t i = 0; conditional && i < BUFFER_COUNT(cudaGraph_t, conditional->bodies); i++)
      visit_graph(walk, BUFFER_ITEMS(cudaGraph_t, conditional->bodies)[i]);
  } else if (type == cudaGraphNodeTypeGraph &&
             CUDART(host, cudaGraphChildGraphNodeGetGraph)(node, &child) == cudaSuccess) {
    visit_graph(walk, child);
  }
}

static void visit_graph(Walk *walk, cudaGraph_t graph) {
  const HostModule *host = walk->known->host;
  size_t count = 0;
  if (CUDART(host, cudaGraphGetNodes)(graph, NULL, &count) == cudaSuccess && count == 0) return;
  cudaGraphNode_t *nodes = count ? (cudaGraphNode_t *)calloc(count, sizeof *nodes) : NULL;
  bool is_listed = nodes && CUDART(host, cudaGraphGetNodes)(graph, nodes, &count) == cudaSuccess;
  walk->known->may_run_any |= !is_listed;
  for (size_t i = 0; is_listed && i < count; i++) visit_node(walk, nodes[i]);
  free((void *)nodes);
}

// Runs aside, since asking about a library's kernel is an error.
static void *walk_graph(void *argument) {
  Walk *walk = argument;
  ThreadState before = enter_device(walk->known->host, walk->known->ordinal);
  visit_graph(walk, walk->graph);
  leave_device(before);
  return NULL;
}

static void free_graph(KnownGraph *known) {
  for (size_t i = 0; i < BUFFER_COUNT(Kernel *, known->banks); i++)
    BUFFER_ITEMS(Kernel *, known->banks)[i]->graphs--;
  buffer_clear(&known->banks);
  buffer_clear(&known->kernels);
  free(known);
}

void forget_graph(cudaGraphExec_t executable) {
  KnownGraph *known = find_by_key(&known_graphs, executable);
  if (!known) return;
  tdelete(known, &known_graphs, compare_keys);
  free_graph(known);
}

static bool program_has_regions(void) {
  for (const Module *module = runtime.modules; module; module = module->next)
    if (module->host && module->host->uses_regions) return true;
  return runtime.region_count > 0;
}

void *before_graph_build(const HostModule *host, cudaGraph_t graph, bool may_pick_banks) {
  Walk *walk = malloc(sizeof *walk);
  KnownGraph *known = malloc(sizeof *known);
  cudaError_t error_before = CUDART(host, cudaPeekAtLastError)();
  int ordinal;
  if (!walk || !known || !graph || CUDART(host, cudaGetDevice)(&ordinal) != cudaSuccess) {
    hide_error(host, error_before);
    free(walk);
    free(known);
    return NULL;
  }
  *known = (KnownGraph){.host = host, .ordinal = ordinal};
  *walk = (Walk){.known = known, .graph = graph, .error_before = error_before};
  if (may_pick_banks && program_has_regions()) walk->device = attach_device(host, ordinal);
  if (runtime.totals_only) walk->device = NULL;
  run_aside(walk_graph, walk);
  return walk;
}

bool after_graph_build(void *build, cudaGraphExec_t executable) {
  Walk *walk = build;
  KnownGraph *known = walk->known;
  bool may_be_our_failure = !executable && walk->changed.size > 0;
  for (size_t i = 0; i < BUFFER_COUNT(ChangedNode, walk->changed); i++) {
    const ChangedNode *changed = &BUFFER_ITEMS(ChangedNode, walk->changed)[i];
    set_size(known->host, changed->node, changed->shared_bytes);
  }
  if (walk->changed.size > 0) hide_error(known->host, walk->error_before);
  buffer_clear(&walk->changed);
  free(walk);

  if (executable) forget_graph(executable);
  known->executable = executable;
  if (!executable || !tsearch(known, &known_graphs, compare_keys)) free_graph(known);
  return may_be_our_failure;
}

void note_graph_kernel(cudaGraphExec_t executable, const void *function, size_t shared_bytes) {
  KnownGraph *known = find_by_key(&known_graphs, executable);
  if (known) add_kernel(known, function, shared_bytes);
}

void note_graph_child(cudaGraphExec_t executable, cudaGraph_t child) {
  Walk walk = {.known = find_by_key(&known_graphs, executable), .graph = child};
  if (walk.known) run_aside(walk_graph, &walk);
}

void note_conditional_node(cudaGraphNode_t node,
                           const struct cudaConditionalNodeParams *parameters) {
  Conditional *conditional = find_by_key(&conditionals, node);
  if (!conditional) {
    conditional = calloc(1, sizeof *conditional);
    if (conditional) conditional->node = node;
    if (!conditional || !tsearch(conditional, &conditionals, compare_keys)) {
      free(conditional);
      return;
    }
  }
  buffer_clear(&conditional->bodies);
  put_bytes(&conditional->bodies, (void *)parameters->phGraph_out,
            parameters->size * sizeof(cudaGraph_t));
}

const Buffer *graph_kernels(cudaGraphExec_t executable) {
  const KnownGraph *known = find_by_key(&known_graphs, executable);
  return known && !known->may_run_any ? &known->kernels : NULL;
}
