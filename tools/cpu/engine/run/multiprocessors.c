// Each core stands for a multiprocessor, and a grid starts with a worker for each. It gets more
// only if its blocks wait for ones that have not started.
#include "engine/run/run.h"

atomic_uint running_graph_loops;
_Atomic uint64_t finished_batches;

unsigned multiprocessor_count(void) {
  static atomic_uint count;
  if (!count)
    count = g_get_num_processors();
  return count;
}

void add_worker(Grid *grid) {
  g_mutex_lock(&grid->lock);
  if (grid->next_block < volume(grid->blocks) &&
      grid->workers < MAX(MAX_WORKERS, multiprocessor_count())) {
    grid->workers++;
    g_thread_pool_push(grid->pool, grid, NULL);
  }
  g_mutex_unlock(&grid->lock);
}
