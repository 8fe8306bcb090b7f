// Shares a grid's blocks out among threads, in order, as a GPU does.
#include "engine/run/run.h"

static void work(void *shared_grid, void *unused G_GNUC_UNUSED) {
  Grid *grid = shared_grid;
  uint64_t workspace = grid->is_cooperative ? (uint64_t)grid->workspace : 0;
  Registers registers = {.constants = (uint64_t)constants(),
                         .constant_bytes = CONSTANT_BYTES,
                         .parameters = (uint64_t)grid->parameters,
                         .parameter_bytes = grid->parameter_bytes,
                         .special = {[SPECIAL_NTID_X] = grid->threads.x,
                                     grid->threads.y,
                                     grid->threads.z,
                                     [SPECIAL_NCTAID_X] = grid->blocks.x,
                                     grid->blocks.y,
                                     grid->blocks.z,
                                     [SPECIAL_NSMID] = multiprocessor_count(),
                                     [SPECIAL_GRIDID] = grid->id,
                                     [SPECIAL_ENVREG1] = workspace >> 32,
                                     [SPECIAL_ENVREG2] = (uint32_t)workspace,
                                     [SPECIAL_DYNAMIC_SMEM] = grid->dynamic_shared_bytes,
                                     [SPECIAL_TOTAL_SMEM] = grid->dynamic_shared_bytes +
                                                            grid->code->static_shared_bytes}};
  run_blocks(grid, registers);
  g_mutex_lock(&grid->lock);
  if (--grid->workers == 0)
    g_cond_signal(&grid->finished);
  g_mutex_unlock(&grid->lock);
}

Fault run_grid(Grid *grid) {
  static GThreadPool *pool;
  if (g_once_init_enter(&pool))
    g_once_init_leave(&pool, g_thread_pool_new(work, NULL, -1, FALSE, NULL));
  grid->pool = pool;
  g_mutex_init(&grid->lock);
  g_cond_init(&grid->finished);
  grid->workers = 1;
  uint64_t wanted = grid->is_cooperative ? volume(grid->blocks)
                                         : MIN(volume(grid->blocks), multiprocessor_count());
  for (uint64_t i = 1; i < wanted; i++)
    add_worker(grid);
  work(grid, NULL);
  g_mutex_lock(&grid->lock);
  while (grid->workers > 0)
    g_cond_wait(&grid->finished, &grid->lock);
  g_mutex_unlock(&grid->lock);
  g_cond_clear(&grid->finished);
  g_mutex_clear(&grid->lock);
  return grid->status;
}
