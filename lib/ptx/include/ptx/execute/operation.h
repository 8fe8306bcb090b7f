// What PTX instructions compute, for the CPU device and for 'flopmeter static'. An instruction is a
// function of its Operation and its operands, which are 64-bit words. This header and the files
// that define operations are freestanding, since the CPU device compiles them into bitcode.
#ifndef FLOPMETER_PTX_EXECUTE_OPERATION_H
#define FLOPMETER_PTX_EXECUTE_OPERATION_H

#include "abi/hardware.h"
#include "ptx/scalar.h"
#include <stdbool.h>
#include <stdint.h>

enum { MAX_OPERANDS = 48 };

// clang-format off
#define SPECIAL_REGISTERS(X) \
  X(TID_X, "tid.x") X(TID_Y, "tid.y") X(TID_Z, "tid.z") \
  X(NTID_X, "ntid.x") X(NTID_Y, "ntid.y") X(NTID_Z, "ntid.z") \
  X(CTAID_X, "ctaid.x") X(CTAID_Y, "ctaid.y") X(CTAID_Z, "ctaid.z") \
  X(NCTAID_X, "nctaid.x") X(NCTAID_Y, "nctaid.y") X(NCTAID_Z, "nctaid.z") \
  X(SMID, "smid") X(NSMID, "nsmid") X(GRIDID, "gridid") X(ENVREG1, "envreg1") X(ENVREG2, "envreg2") \
  X(DYNAMIC_SMEM, "dynamic_smem_size") X(TOTAL_SMEM, "total_smem_size") \
  X(WARPID, "warpid") /* Holds that of the block's first warp. */ \
  /* Worked out when they are read. */ \
  X(LANEID, "laneid") X(NWARPID, "nwarpid") X(WARPSIZE, "warpsize") \
  X(LANEMASK_EQ, "lanemask_eq") X(LANEMASK_LT, "lanemask_lt") X(LANEMASK_LE, "lanemask_le") \
  X(LANEMASK_GT, "lanemask_gt") X(LANEMASK_GE, "lanemask_ge") \
  X(CLOCK, "clock") X(CLOCK64, "clock64") X(GLOBALTIMER, "globaltimer") \
  X(RESERVED_0, "reserved_smem_offset_0") X(RESERVED_1, "reserved_smem_offset_1")

// The modifiers that change what an instruction does.
#define MODIFIERS(X) \
  X(rz) X(rm) X(rp) X(rna) X(rni) X(rzi) X(rmi) X(rpi) X(ftz) X(sat) X(satfinite) X(relu) X(NaN) \
  X(xorsign) X(abs) X(lo) X(hi) X(wide) X(cc) X(l) X(r) X(clamp) X(wrap) X(shiftamt) X(pack) \
  X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(ls) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) \
  X(num) X(nan) X(finite) X(infinite) X(number) X(notanumber) X(normal) X(subnormal) \
  X(and) X(or) X(xor) X(add) X(min) X(max) X(inc) X(dec) X(exch) X(cas) X(popc) \
  X(up) X(down) X(bfly) X(idx) X(all) X(any) X(uni) X(ballot) X(warp) X(arrive) X(red) \
  X(global) X(shared) X(local) X(const) X(param) X(volatile) X(relaxed) X(acquire) \
  X(init) X(inval) X(arrive_drop) X(test_wait) X(parity) X(pending_count) X(noinc) X(mbarrier) \
  X(ca) X(cg) X(trans) X(a) X(b) X(c) X(d) X(g) X(load) X(store) X(mma) X(sp) \
  X(1d) X(2d) X(3d) X(a1d) X(a2d) X(cube) X(acube) X(trap) X(zero)
// clang-format on

#define SPECIAL_REGISTER_ID(ID, name) SPECIAL_##ID,

typedef enum { SPECIAL_REGISTERS(SPECIAL_REGISTER_ID) SPECIAL_COUNT } SpecialRegister;

#define MODIFIER_ID(name) MODIFIER_##name,

enum { MODIFIERS(MODIFIER_ID) MODIFIER_COUNT };

#define HAS(operation, name) ((operation)->modifiers[MODIFIER_##name])

typedef struct {
  uint32_t special[SPECIAL_LANEID];
  uint32_t carry;
  uint64_t shared, stacks, stack_bytes, constants, constant_bytes, parameters, parameter_bytes;
} Registers;

typedef struct {
  PtxShape shape;
  // Its place in its function. Lanes at lower places run first, so that they reconverge.
  uint32_t site;
  PtxType types[4];
  uint8_t results, operands, vector;
  bool column_major[2];
  bool ignores_source; // The fourth operand of cp.async is a predicate, not a size.
  bool modifiers[MODIFIER_COUNT];
} Operation;

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_AWAY } Rounding;

static inline Rounding rounding_of(const Operation *op) {
  return HAS(op, rz) || HAS(op, rzi)   ? ROUND_ZERO
         : HAS(op, rm) || HAS(op, rmi) ? ROUND_DOWN
         : HAS(op, rp) || HAS(op, rpi) ? ROUND_UP
         : HAS(op, rna)                ? ROUND_AWAY
                                       : ROUND_NEAREST;
}

static inline uint64_t low_bits(uint64_t value, unsigned bits) {
  return bits >= 64 ? value : value & ((1ull << bits) - 1);
}

// One lane of an integer type, extended to 64 bits as its sign requires.
static inline int64_t integer_of(PtxType type, uint64_t word) {
  unsigned unused = 64 - type.bits;
  return type.kind == TYPE_SIGNED ? (int64_t)(word << unused) >> unused
                                  : (int64_t)low_bits(word, type.bits);
}

static inline uint32_t thread_index(const Registers *self) {
  const uint32_t *special = self->special;
  return special[SPECIAL_TID_X] +
         special[SPECIAL_NTID_X] *
             (special[SPECIAL_TID_Y] + special[SPECIAL_NTID_Y] * special[SPECIAL_TID_Z]);
}

typedef enum { BASIC_ADD, BASIC_SUB, BASIC_MUL, BASIC_FMA, BASIC_DIV, BASIC_SQRT } BasicOperation;

#define BASIC_RESULT(operation, a, b, c, fma, sqrt)                                                \
  ((operation) == BASIC_ADD   ? (a) + (b)                                                          \
   : (operation) == BASIC_SUB ? (a) - (b)                                                          \
   : (operation) == BASIC_MUL ? (a) * (b)                                                          \
   : (operation) == BASIC_FMA ? fma(a, b, c)                                                       \
   : (operation) == BASIC_DIV ? (a) / (b)                                                          \
                              : sqrt(a))

// rounding.c
__attribute__((const)) double ptx_decode(PtxType type, uint64_t bits);
__attribute__((const)) uint64_t ptx_encode(PtxType type, double value, Rounding rounding,
                                           bool finite);
__attribute__((const)) uint64_t ptx_encode_integer(PtxType type, uint64_t magnitude, bool negative,
                                                   Rounding rounding);
__attribute__((const)) double ptx_round_directed(BasicOperation operation, bool single,
                                                 Rounding rounding, double a, double b, double c);

// `out` holds the results and `in` the other operands.
typedef void Execute(Registers *self, const Operation *op, uint64_t *out, const uint64_t *in);

// The opcodes that depend on nothing but their operands and the carry flag.
// clang-format off
#define PURE_OPERATIONS(X) \
  X(mov) X(abs) X(add) X(addc) X(and) X(bfe) X(bfi) X(bfind) X(bmsk) X(brev) X(clz) X(cnot) \
  X(copysign) X(cos) X(cvt) X(div) X(dp2a) X(dp4a) X(ex2) X(fns) X(lg2) X(lop3) X(mad) X(madc) \
  X(max) X(min) X(mul) X(mul24) X(neg) X(not) X(or) X(popc) X(prmt) X(rcp) X(rem) X(rsqrt) X(sad) \
  X(selp) X(set) X(setp) X(shf) X(shl) X(shr) X(sin) X(slct) X(sqrt) X(sub) X(subc) X(szext) \
  X(tanh) X(testp) X(xor) X(vabsdiff2) X(vadd2) X(vavrg2) X(vmax2) X(vmin2) X(vset2) X(vsub2) \
  X(vabsdiff4) X(vadd4) X(vavrg4) X(vmax4) X(vmin4) X(vset4) X(vsub4)
// clang-format on

#define DECLARE_OPERATION(name) Execute ptx_##name;
PURE_OPERATIONS(DECLARE_OPERATION)

#endif
