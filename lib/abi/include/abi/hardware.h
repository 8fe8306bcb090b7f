// What is the same on every GPU that flopmeter supports.
#ifndef FLOPMETER_ABI_HARDWARE_H
#define FLOPMETER_ABI_HARDWARE_H

enum {
  WARP_SIZE = 32,
  WARPGROUP_SIZE = 4 * WARP_SIZE,
  MAX_BLOCK_THREADS = 1024,

  SECTOR_BYTES = 32, // The unit in which caches move global memory.
  SHARED_BANKS = 32,
  BANK_BYTES = 4,
  WIDEST_ACCESS_BYTES = 16, // Of one thread's load or store.

  // A multiprocessor has four schedulers, each with a quarter of its registers.
  SCHEDULERS = 4,
  MULTIPROCESSOR_REGISTERS = 64 << 10,
  LANE_REGISTERS = MULTIPROCESSOR_REGISTERS / SCHEDULERS / WARP_SIZE, // Of one scheduler.
  REGISTER_GRANULE = 8, // A thread's registers are rounded up to a multiple of this.
  MAX_THREAD_REGISTERS = 255
};

// A thread's registers, rounded up as they are allocated.
static inline unsigned allocated_registers(unsigned used) {
  return ((used ? used : 1) + REGISTER_GRANULE - 1) / REGISTER_GRANULE * REGISTER_GRANULE;
}

// How many warps each scheduler has registers for.
static inline unsigned warps_per_scheduler(unsigned registers) {
  return LANE_REGISTERS / allocated_registers(registers);
}

// Architectures are numbered as in sm_75.
enum {
  OLDEST_ARCHITECTURE = 75,
  FIRST_WITH_WARP_REDUCTION = 80,
  FIRST_WITH_DEPENDENT_LAUNCH = 90,
  FIRST_WITH_CLUSTERS = 90,
  FIRST_WITH_BLOCK_CANCELLING = 100
};

#endif
