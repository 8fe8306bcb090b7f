// The two ways to run a kernel's threads. Each works on a copy of the registers, which the
// optimiser dissolves once the kernel is inlined.
#include "engine/machine.h"
#include "ptx/execute/values.h"

enum { RESERVED_REGION_BYTES = 1024 };

// The translator defines these.
void cpu_thread(Registers *self, const void *parameters);
extern const bool cpu_needs_self; // Some callee that was not inlined asks which thread it is.

void cpu_run_fiber(Registers *real, const void *restrict parameters) {
  Registers copy = *real;
  cpu_thread(&copy, parameters);
}

void cpu_run_block(Registers *real, const void *restrict parameters) {
  Registers copy = *real;
  uint32_t *special = copy.special;
  for (uint32_t z = 0; z < special[SPECIAL_NTID_Z]; z++) {
    for (uint32_t y = 0; y < special[SPECIAL_NTID_Y]; y++) {
      for (uint32_t x = 0; x < special[SPECIAL_NTID_X]; x++) {
        special[SPECIAL_TID_X] = x;
        special[SPECIAL_TID_Y] = y;
        special[SPECIAL_TID_Z] = z;
        if (cpu_needs_self) {
          real->special[SPECIAL_TID_X] = x;
          real->special[SPECIAL_TID_Y] = y;
          real->special[SPECIAL_TID_Z] = z;
        }
        cpu_thread(&copy, parameters);
      }
    }
  }
}

uint64_t cpu_shared_base(const Registers *self) {
  return self->shared;
}

uint64_t cpu_special_register(const Registers *self, SpecialRegister which) {
  uint32_t lane = thread_index(self) % WARP_SIZE;
  uint32_t own = 1u << lane;
  switch (which) {
  case SPECIAL_LANEID:
    return lane;
  case SPECIAL_WARPID:
    return self->special[SPECIAL_WARPID] + thread_index(self) / WARP_SIZE;
  case SPECIAL_NWARPID:
    return self->special[SPECIAL_WARPID] + MAX_BLOCK_THREADS / WARP_SIZE;
  case SPECIAL_WARPSIZE:
    return WARP_SIZE;
  case SPECIAL_LANEMASK_EQ:
    return own;
  case SPECIAL_LANEMASK_LT:
    return own - 1;
  case SPECIAL_LANEMASK_LE:
    return own | (own - 1);
  case SPECIAL_LANEMASK_GT:
    return ~(own | (own - 1));
  case SPECIAL_LANEMASK_GE:
    return ~(own - 1);
  case SPECIAL_CLOCK:
  case SPECIAL_CLOCK64:
  case SPECIAL_GLOBALTIMER:
    return cpu_clock();
  // Cooperative groups keep scratch space here. Dynamic shared memory never reaches so far.
  case SPECIAL_RESERVED_0:
    return self->shared + DYNAMIC_SHARED_BYTES - 2ul * RESERVED_REGION_BYTES;
  case SPECIAL_RESERVED_1:
    return self->shared + DYNAMIC_SHARED_BYTES - RESERVED_REGION_BYTES;
  default:
    return self->special[which];
  }
}

void cpu_count(uint64_t address, uint64_t amount) {
  if (amount)
    __atomic_fetch_add((uint64_t *)address, amount, __ATOMIC_RELAXED);
}
