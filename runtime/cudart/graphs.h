// Remembers which kernels each executable graph runs, so that they can be drained after it.
#ifndef FLOPMETER_RUNTIME_CUDART_GRAPHS_H
#define FLOPMETER_RUNTIME_CUDART_GRAPHS_H

#include "core/state.h"

// A cudaGraphExec_t, which is only ever a key here.
typedef const void *Executable;

// A kernel that a graph runs.
typedef struct {
  const void *function; // NULL for a library's, which cudart cannot name.
  size_t shared_bytes;  // As far as it picks a replica.
} GraphKernel;

// Around a call that builds an executable graph from a graph, or updates one. `executable` is NULL
// if the call failed. The second returns whether it may have failed because of the replicas.
void *before_graph_build(const Cudart *cudart, GpuGraph *graph, bool may_pick_replicas);
bool after_graph_build(void *build, Executable executable);
void remember_graph_kernel(Executable executable, const void *function, size_t shared_bytes);
void remember_graph_child(Executable executable, GpuGraph *child);
void remember_conditional_node(const GpuGraphNode *node, GpuGraph *const *bodies, size_t count);
void forget_graph(Executable executable);
// The distinct GraphKernels of a graph, or NULL if it may run any.
const Buffer *graph_kernels(Executable executable);

#endif
