// Loads, stores, atomics and copies. All state spaces are one flat space here.
#include "engine/machine.h"
#include "ptx/execute/values.h"

#define BY_WIDTH(bits, action)                                                                     \
  ((bits) == 8    ? action(uint8_t)                                                                \
   : (bits) == 16 ? action(uint16_t)                                                               \
   : (bits) == 32 ? action(uint32_t)                                                               \
                  : action(uint64_t))

INLINE unsigned access_bits(const Operation *op) {
  return op->types[0].bits * op->types[0].lanes;
}

INLINE char *address_of(const Operation *op, uint64_t word) {
  return (char *)(HAS(op, shared) ? (uint32_t)word : word);
}

INLINE uint64_t load(const char *address, unsigned bits) {
#define LOAD(Type) (uint64_t)__atomic_load_n((const Type *)address, __ATOMIC_ACQUIRE)
  return BY_WIDTH(bits, LOAD);
}

OPERATION(ld) {
  unsigned bits = access_bits(op);
  for (unsigned i = 0; i < op->results; i++) {
    uint64_t word = load(address_of(op, in[0]) + i * bits / 8, bits);
    out[i] = op->types[0].kind == TYPE_SIGNED ? (uint64_t)integer_of(op->types[0], word) : word;
  }
}

OPERATION(st) {
  unsigned bits = access_bits(op);
#define STORE(Type) __atomic_store_n((Type *)address_of(op, in[0]) + i, in[1 + i], __ATOMIC_RELEASE)
  for (unsigned i = 0; i < input_count(op) - 1; i++)
    BY_WIDTH(bits, STORE);
}

INLINE uint64_t atomic_result(Registers *self, const Operation *op, uint64_t old,
                              const uint64_t *in) {
  uint64_t value = low_bits(in[1], access_bits(op));
  uint64_t pair[] = {old, value, 0};
  uint64_t result;
  if (HAS(op, cas))
    return old == value ? in[2] : old;
  if (HAS(op, inc))
    return old >= value ? 0 : old + 1;
  if (HAS(op, dec))
    return old == 0 || old > value ? value : old - 1;
  if (HAS(op, add)) {
    ptx_add(self, op, &result, pair); // They ignore the third operand.
  } else if (HAS(op, min)) {
    ptx_min(self, op, &result, pair);
  } else if (HAS(op, max)) {
    ptx_max(self, op, &result, pair);
  } else {
    result = HAS(op, and)   ? old & value
             : HAS(op, or)  ? old | value
             : HAS(op, xor) ? old ^ value
                            : value;
  }
  return result;
}

OPERATION(atom) {
  char *address = address_of(op, in[0]);
  unsigned bits = access_bits(op);
  uint64_t old;
  uint64_t new;
#define SWAP(Type) __sync_bool_compare_and_swap((Type *)address, (Type)old, (Type)new)
  do {
    old = load(address, bits);
    new = atomic_result(self, op, old, in);
  } while (!BY_WIDTH(bits, SWAP));
  if (op->results > 0)
    out[0] = old;
}

OPERATION(fence) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

OPERATION(nothing) {}

OPERATION(cvta) {
  out[0] = (uint64_t)address_of(op, in[0]);
}

OPERATION(isspacep) {
  bool shared = in[0] - self->shared < SHARED_WINDOW_BYTES,
       local = in[0] - self->stacks < self->stack_bytes;
  bool constant = in[0] - self->constants < self->constant_bytes;
  out[0] = HAS(op, shared)  ? shared
           : HAS(op, local) ? local
           : HAS(op, const) ? constant
           : HAS(op, param) ? in[0] - self->parameters < self->parameter_bytes
                            : !shared && !local && !constant;
}

// Only one thread of a block runs at a time, so a barrier in shared memory needs no atomics.
typedef struct {
  uint32_t pending;
  uint32_t expected : 31, phase : 1;
} Barrier;

INLINE uint64_t arrive(Barrier *barrier, uint32_t count) {
  uint64_t state = (uint64_t)barrier->pending << 1 | barrier->phase;
  barrier->pending -= count;
  if (barrier->pending == 0) {
    barrier->pending = barrier->expected;
    barrier->phase ^= 1;
  }
  return state;
}

OPERATION(mbarrier) {
  Barrier *barrier = (Barrier *)address_of(op, in[0]);
  uint32_t count = input_count(op) > 1 ? in[1] : 1;
  uint64_t result = 0;
  if (HAS(op, arrive_drop))
    barrier->expected -= count;
  if (HAS(op, init))
    *barrier = (Barrier){count, count, 0};
  else if (HAS(op, pending_count))
    result = in[0] >> 1;
  else if (HAS(op, test_wait))
    result = barrier->phase != (count & 1);
  else if (!HAS(op, inval))
    result = arrive(barrier, count);
  if (op->results > 0)
    out[0] = result;
}

// Copies finish at once, which leaves nothing to commit or wait for.
OPERATION(cp) {
  if (HAS(op, mbarrier) && HAS(op, noinc))
    arrive((Barrier *)address_of(op, in[0]), 1);
  if (!HAS(op, ca) && !HAS(op, cg))
    return;
  uint32_t size = in[2];
  uint32_t copied = size;
  if (input_count(op) >= 4 && !op->ignores_source)
    copied = in[3];
  else if (input_count(op) >= 4 && in[3] & 1)
    copied = 0;
  __builtin_memcpy(address_of(op, in[0]), (const void *)in[1], copied);
  __builtin_memset(address_of(op, in[0]) + copied, 0, size - copied);
}
