// In the PTX here, $0 is the counter's address and $1 the amount.
#include "emit/add.h"
#include "abi/cpu_device.h"
#include <string.h>

#define RED "red.relaxed.gpu.global.add.u64"
#define END ADD_END_MARKER "[$0], $1\n"

static const char add_constant[] = ADD_MARKER RED " [$0], $1;" END;

static const char add_unless_zero[] =
    ADD_MARKER "{ .reg .pred any; setp.ne.u64 any, $1, 0; @any " RED " [$0], $1; }" END;

// redux.sync is 32 bits wide, so the rare lanes with large amounts add for themselves.
static const char add_warp_sum[] = ADD_MARKER
    "{ .reg .b32 lanes, part, sum, below; .reg .b64 wide; .reg .pred large, first;\n"
    "add.s64 wide, $1, 0x4000000; setp.ge.u64 large, wide, 0x8000000;\n"
    "cvt.u32.u64 part, $1; selp.b32 part, 0, part, large;\n"
    "activemask.b32 lanes; redux.sync.add.s32 sum, part, lanes;\n"
    "mov.u32 below, %lanemask_lt; and.b32 below, below, lanes; setp.eq.u32 first, below, 0;\n"
    "cvt.s64.s32 wide, sum; selp.b64 wide, wide, 0, first; @large add.s64 wide, wide, $1;\n"
    "setp.ne.u64 first, wide, 0; @first " RED " [$0], wide; }" END;

// sm_75 has no redux.sync. One lane adds for each group of lanes with the same amount.
static const char add_warp_groups[] = ADD_MARKER
    "{ .reg .b32 lanes, below; .reg .b64 sum; .reg .pred first;\n"
    "activemask.b32 lanes; match.any.sync.b64 lanes, $1, lanes;\n"
    "mov.u32 below, %lanemask_lt; and.b32 below, below, lanes; setp.eq.u32 first, below, 0;\n"
    "popc.b32 lanes, lanes; cvt.u64.u32 sum, lanes; mul.lo.u64 sum, sum, $1;\n"
    "setp.ne.and.u64 first, sum, 0, first; @first " RED " [$0], sum; }" END;

// $1 is the kernel's table of replicas. An even size of shared memory, as nearly all are, loads
// nothing.
static const char replica_offset[] =
    OWN_MARKER "{ .reg .b32 size, bit; .reg .b64 entry; .reg .pred odd;\n"
               "mov.u32 size, %dynamic_smem_size; and.b32 bit, size, 1; setp.ne.u32 odd, bit, 0;\n"
               "and.b32 size, size, 62; mad.wide.u32 entry, size, 4, $1;\n"
               "mov.u64 $0, 0; @odd ld.global.u64 $0, [entry]; }";
G_STATIC_ASSERT(REPLICA_PERIOD_BYTES == 64);

LLVMValueRef build_in_replica(const Pass *pass, const Unit *unit, LLVMValueRef place) {
  const Ir *ir = &pass->ir;
  LLVMValueRef table = LLVMConstGEP2(ir->i64, unit->state, VALUES(ir_i64(ir, STATE_REPLICAS)));
  LLVMValueRef offset = ir_build_pure_asm(ir, replica_offset, "=l,l", ir->i64, VALUES(table));
  return LLVMBuildAdd(ir->builder, LLVMConstPtrToInt(place, ir->i64), offset, "");
}

LLVMValueRef build_counter_address(Pass *pass, const Unit *unit, unsigned counter) {
  const Ir *ir = &pass->ir;
  LLVMBuilderRef builder = ir->builder;
  g_assert(counter < unit->layout.counters);
  LLVMValueRef shard = LLVMBuildAnd(builder, ir_special_register(ir, "smid"),
                                    LLVMConstPtrToInt(unit->shard_mask, ir->i64), "");
  LLVMValueRef offset =
      LLVMBuildMul(builder, shard, LLVMConstPtrToInt(unit->shard_bytes, ir->i64), "");
  LLVMValueRef shards =
      unit->is_indirect_callee ? unit->callee_shards : build_in_replica(pass, unit, unit->shards);
  return LLVMBuildAdd(builder, LLVMBuildAdd(builder, shards, offset, ""),
                      ir_i64(ir, counter * sizeof(uint64_t)), "counter");
}

void build_add(Pass *pass, const Unit *unit, unsigned counter, LLVMValueRef amount,
               AddStyle style) {
  const Ir *ir = &pass->ir;
  amount = LLVMBuildZExtOrBitCast(ir->builder, amount, ir->i64, "");
  const char *text = add_unless_zero;
  if (LLVMIsAConstantInt(amount))
    text = add_constant;
  else if (style == ADD_WARP_SUM)
    text = pass->architecture >= FIRST_WITH_WARP_REDUCTION ? add_warp_sum : add_warp_groups;
  if (LLVMIsNull(amount))
    return;
  LLVMValueRef address = build_counter_address(pass, unit, counter);
  ir_build_side_effect(ir, text, text == add_constant ? "l,n" : "l,l", VALUES(address, amount));
}
