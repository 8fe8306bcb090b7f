// The memory that a thread needs to run blocks, and how it survives a kernel's faults.
#ifndef FLOPMETER_CPU_ENGINE_RUN_WORKER_H
#define FLOPMETER_CPU_ENGINE_RUN_WORKER_H

#include "engine/run/run.h"
#include <setjmp.h>

// Each of a block's threads has a stack. Its low end is kept for the native functions that it
// calls.
enum { STACK_BYTES = 1 << 20, RESERVED_STACK_BYTES = 128 << 10 };

typedef struct {
  char *shared, *stacks;
  unsigned number; // No two that are running have the same.
  unsigned usable_stacks;
  Grid *grid;
  const Registers *running; // For error messages.
  sigjmp_buf escape;
} Worker;

// Claims a worker for the calling thread, with stacks for this many threads. NULL if memory runs
// out.
Worker *claim_worker(Grid *grid, unsigned stacks);
void release_worker(Worker *worker);

#endif
