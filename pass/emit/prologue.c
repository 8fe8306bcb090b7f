// A kernel starts by letting its first thread record the launch. That thread never waits for
// memory. An indirect callee starts by finding its counters.
#include "emit/prologue.h"
#include "emit/add.h"
#include "emit/module.h"
#include "units/arguments.h"
#include "units/traits.h"

LLVMBasicBlockRef body_of(const Unit *unit, const Member *member) {
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(member->function);
  return member->function == unit->root ? LLVMGetSuccessor(LLVMGetBasicBlockTerminator(entry),
                                                           unit->is_indirect_callee ? 0 : 1)
                                        : entry;
}

LLVMValueRef build_kernel_state(const Pass *pass, const Unit *unit) {
  if (unit->is_indirect_callee)
    return unit->caller_state;
  const Ir *ir = &pass->ir;
  LLVMValueRef state = LLVMBuildIntToPtr(ir->builder, build_in_replica(pass, unit, unit->state),
                                         LLVMTypeOf(unit->state), "");
  return LLVMBuildAddrSpaceCast(ir->builder, state, ir->pointer, "");
}

static LLVMValueRef dimension(const Ir *ir, const char *name, char axis) {
  g_autofree char *full = g_strdup_printf("%s.%c", name, axis);
  return ir_special_register(ir, full);
}

static LLVMValueRef combine_dimensions(const Ir *ir, const char *name, LLVMOpcode operation) {
  LLVMValueRef x = dimension(ir, name, 'x');
  LLVMValueRef y = dimension(ir, name, 'y');
  LLVMValueRef z = dimension(ir, name, 'z');
  return LLVMBuildBinOp(ir->builder, operation, LLVMBuildBinOp(ir->builder, operation, x, y, ""), z,
                        "");
}

static LLVMValueRef pack_dimensions(const Ir *ir, const char *name) {
  LLVMValueRef x = dimension(ir, name, 'x');
  LLVMValueRef y =
      LLVMBuildShl(ir->builder, dimension(ir, name, 'y'), ir_i64(ir, DIMENSION_Y_SHIFT), "");
  LLVMValueRef z =
      LLVMBuildShl(ir->builder, dimension(ir, name, 'z'), ir_i64(ir, DIMENSION_Z_SHIFT), "");
  return LLVMBuildOr(ir->builder, LLVMBuildOr(ir->builder, x, y, ""), z, "");
}

static LLVMValueRef argument_word(const Ir *ir, const RecordedArgument *argument) {
  if (argument->kind != ARGUMENT_DOUBLE) {
    return LLVMBuildIntCast2(ir->builder, argument->parameter, ir->i64,
                             argument->kind != ARGUMENT_UNSIGNED, "");
  }
  LLVMValueRef real = argument->parameter; // In PTX it may have the type of an integer.
  if (LLVMSizeOfTypeInBits(ir->layout, LLVMTypeOf(real)) == 32) {
    real = LLVMBuildBitCast(ir->builder, real, LLVMFloatTypeInContext(ir->context), "");
    real = LLVMBuildFPExt(ir->builder, real, LLVMDoubleTypeInContext(ir->context), "");
  }
  return LLVMBuildZExtOrBitCast(ir->builder, real, ir->i64, "");
}

static void store_word(const Ir *ir, LLVMValueRef base, unsigned index, LLVMValueRef word) {
  LLVMValueRef address = LLVMBuildAdd(ir->builder, base, ir_i64(ir, index * sizeof(uint64_t)), "");
  ir_build_side_effect(ir, "st.global.u64 [$0], $1;", "l,l", VALUES(address, word));
}

static void record_launch(Pass *pass, Unit *unit) {
  const Ir *ir = &pass->ir;
  LLVMBuilderRef builder = ir->builder;
  const GArray *arguments = unit->arguments;
  g_assert(arguments->len <= MAX_ARGUMENTS);
  unit->layout.arguments = arguments->len;
  LLVMValueRef words[LAUNCH_ARGUMENTS + MAX_ARGUMENTS] = {[LAUNCH_CHECK] =
                                                              ir_i64(ir, LAUNCH_CHECK_SEED)};
  words[LAUNCH_GRID_ID] = ir_special_register(ir, "gridid");
  words[LAUNCH_GRID] = pack_dimensions(ir, "nctaid");
  words[LAUNCH_BLOCK] = pack_dimensions(ir, "ntid");
  for (unsigned i = 0; i < arguments->len; i++)
    words[LAUNCH_ARGUMENTS + i] = argument_word(ir, AT(RecordedArgument, arguments, i));

  LLVMValueRef state = build_in_replica(pass, unit, unit->state);
  LLVMValueRef slot =
      LLVMBuildURem(builder, words[LAUNCH_GRID_ID], ir_i64(ir, LAUNCH_RECORD_SLOTS), "");
  LLVMValueRef record = LLVMBuildAdd(
      builder, state,
      LLVMBuildMul(builder, slot, ir_i64(ir, launch_record_words(unit->layout) * sizeof(uint64_t)),
                   ""),
      "record");
  for (unsigned i = launch_record_words(unit->layout); i-- > 0;) {
    store_word(ir, record, STATE_LAUNCH_RECORDS + i, words[i]);
    if (i != LAUNCH_CHECK)
      words[LAUNCH_CHECK] = LLVMBuildAdd(builder, words[LAUNCH_CHECK], words[i], "");
  }
  ir_build_side_effect(ir, "red.relaxed.gpu.global.add.u64 [$0+$1], 1;", "l,n",
                       VALUES(state, ir_i64(ir, STATE_LAUNCHES * sizeof(uint64_t))));
  LLVMValueRef blocks = combine_dimensions(ir, "nctaid", LLVMMul);
  unit->thread_count =
      LLVMBuildMul(builder, blocks, combine_dimensions(ir, "ntid", LLVMMul), "threads");
}

static void add_start(const Pass *pass, const Unit *unit, LLVMValueRef share) {
  ir_call(&pass->ir, "flopmeter_start", pass->ir.nothing,
          VALUES(build_kernel_state(pass, unit), share));
}

static void start_kernel(Pass *pass, Unit *unit, LLVMBasicBlockRef body) {
  const Ir *ir = &pass->ir;
  bool counts_starts = pass->options.detail && is_entered_by_whole_grid(unit->members->pdata[0]);
  unit->state = add_placeholder(ir);
  unit->shards = add_placeholder(ir);
  LLVMBasicBlockRef first =
      LLVMInsertBasicBlockInContext(ir->context, body, "flopmeter.first_thread");
  LLVMValueRef block = combine_dimensions(ir, "ctaid", LLVMOr);
  LLVMValueRef position =
      LLVMBuildOr(ir->builder, block, combine_dimensions(ir, "tid", LLVMOr), "");
  if (counts_starts)
    add_start(pass, unit, ir_i64(ir, 1));
  LLVMBuildCondBr(
      ir->builder,
      LLVMBuildIsNull(ir->builder, LLVMBuildTrunc(ir->builder, position, ir->i32, ""), ""), first,
      body);
  LLVMPositionBuilderAtEnd(ir->builder, first);
  record_launch(pass, unit);
  if (counts_starts) {
    add_start(pass, unit,
              LLVMBuildSub(ir->builder, ir_i64(ir, 1ull << STARTS_SHIFT), unit->thread_count, ""));
  }
  unit->first_thread = LLVMBuildBr(ir->builder, body);
}

static void start_indirect_callee(Pass *pass, Unit *unit, LLVMBasicBlockRef body) {
  const Ir *ir = &pass->ir;
  unit->counter_count = add_placeholder(ir);
  unit->caller_state = ir_call(ir, "flopmeter_find_kernel", ir->pointer, VALUES(pass->running));
  unit->callee_shards = ir_call(ir, "flopmeter_find_counters", ir->i64,
                                VALUES(unit->caller_state, pass->arena, ir_i64(ir, unit->id),
                                       LLVMConstPtrToInt(unit->counter_count, ir->i64)));
  LLVMBuildBr(ir->builder, body);
}

void emit_prologue(Pass *pass, Unit *unit) {
  const Ir *ir = &pass->ir;
  unit->shard_mask = add_placeholder(ir);
  unit->shard_bytes = add_placeholder(ir);
  LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(unit->root);
  LLVMPositionBuilderAtEnd(ir->builder,
                           LLVMInsertBasicBlockInContext(ir->context, body, "flopmeter.entry"));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  // Only allocas in the entry block get fixed places on the stack.
  FOR_EACH_INSTRUCTION (instruction, body) {
    if (!LLVMIsAAllocaInst(instruction) || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
      continue;
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(ir->builder, instruction);
  }
  if (unit->is_indirect_callee)
    start_indirect_callee(pass, unit, body);
  else
    start_kernel(pass, unit, body);
}
