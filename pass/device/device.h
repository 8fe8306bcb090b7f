// The PTX that flopmeter's device code needs. The files here are compiled to bitcode, which the
// pass links into each module. Inline asm keeps them the same for every LLVM and GPU.
#ifndef FLOPMETER_PASS_DEVICE_DEVICE_H
#define FLOPMETER_PASS_DEVICE_DEVICE_H

#include "abi/counters.h"
#include "abi/cpu_device.h"
#include "abi/hardware.h"
#include <stdbool.h>

#define SHARED __attribute__((address_space(3), loader_uninitialized))

// The pass renames and defines this.
extern __attribute__((address_space(1))) ModuleHeader flopmeter_this_module;

static inline uint32_t grid_id(void) {
  return __nvvm_read_ptx_sreg_gridid();
}

static inline uint64_t global_address(const void *pointer) {
  return (uint64_t)(const __attribute__((address_space(1))) void *)pointer;
}

static inline uint64_t load(const uint64_t *word) {
  uint64_t value;
  __asm__ volatile(OWN_MARKER "ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

static inline void store(uint64_t *word, uint64_t value) {
  __asm__ volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

static inline uint64_t take(uint64_t *word) {
  uint64_t value;
  __asm__ volatile(OWN_MARKER "atom.relaxed.gpu.exch.b64 %0, [%1], 0;" : "=l"(value) : "l"(word));
  return value;
}

static inline uint64_t fetch_add(uint64_t *word, uint64_t amount) {
  uint64_t value;
  __asm__ volatile(OWN_MARKER "atom.relaxed.gpu.add.u64 %0, [%1], %2;"
                   : "=l"(value)
                   : "l"(word), "l"(amount)
                   : "memory");
  return value;
}

static inline uint64_t compare_and_swap(uint64_t *word, uint64_t expected, uint64_t desired) {
  uint64_t value;
  __asm__ volatile(OWN_MARKER "atom.relaxed.gpu.cas.b64 %0, [%1], %2, %3;"
                   : "=l"(value)
                   : "l"(word), "l"(expected), "l"(desired)
                   : "memory");
  return value;
}

static inline void fence_device(void) {
  __asm__ volatile("fence.acq_rel.gpu;" : : : "memory");
}

static inline void fence_system(void) {
  __asm__ volatile("fence.acq_rel.sys;" : : : "memory");
}

static inline void sync_block(void) {
  __asm__ volatile("bar.sync 0;" : : : "memory");
}

#endif
