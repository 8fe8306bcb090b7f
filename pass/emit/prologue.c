// A kernel starts by letting its first thread note the launch. That thread never waits for memory.
// A guest starts by finding its counters.
#include "emit/prologue.h"
#include "emit/add.h"
#include "emit/module.h"
#include "units/arguments.h"

LLVMBasicBlockRef body_of(const Unit *unit, const Member *member) {
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(member->function);
  return member->function == unit->root
             ? LLVMGetSuccessor(LLVMGetBasicBlockTerminator(entry), unit->is_guest ? 0 : 1)
             : entry;
}

LLVMValueRef host_state(const Pass *pass, const Unit *unit) {
  if (unit->is_guest) return unit->guest_host;
  const Ir *ir = &pass->ir;
  LLVMValueRef state = LLVMBuildIntToPtr(ir->builder, build_in_bank(pass, unit, unit->state),
                                         LLVMTypeOf(unit->state), "");
  return LLVMBuildAddrSpaceCast(ir->builder, state, ir->pointer, "");
}

static LLVMValueRef dimension(const Ir *ir, const char *name, char axis) {
  g_autofree char *full = g_strdup_printf("%s.%c", name, axis);
  return ir_special_register(ir, full);
}

static LLVMValueRef combine_dimensions(const Ir *ir, const char *name, LLVMOpcode operation) {
  LLVMValueRef x = dimension(ir, name, 'x'), y = dimension(ir, name, 'y'),
               z = dimension(ir, name, 'z');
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
  if (argument->kind != ARGUMENT_DOUBLE)
    return LLVMBuildIntCast2(ir->builder, argument->parameter, ir->i64,
                             argument->kind != ARGUMENT_UNSIGNED, "");
  LLVMValueRef wide =
      LLVMBuildFPCast(ir->builder, argument->parameter, LLVMDoubleTypeInContext(ir->context), "");
  return LLVMBuildBitCast(ir->builder, wide, ir->i64, "");
}

static void store_word(const Ir *ir, LLVMValueRef base, unsigned index, LLVMValueRef word) {
  LLVMValueRef address = LLVMBuildAdd(ir->builder, base, ir_i64(ir, index * sizeof(uint64_t)), "");
  ir_build_side_effect(ir, "st.global.u64 [$0], $1;", "l,l", VALUES(address, word));
}

static void note_launch(Pass *pass, Unit *unit) {
  const Ir *ir = &pass->ir;
  LLVMBuilderRef builder = ir->builder;
  const GArray *arguments = unit->arguments;
  unit->shape.arguments = arguments->len;
  LLVMValueRef words[NOTE_ARGUMENTS + MAX_ARGUMENTS] = {[NOTE_CHECK] = ir_i64(ir, NOTE_SEED)};
  words[NOTE_GRID_ID] = ir_special_register(ir, "gridid");
  words[NOTE_GRID] = pack_dimensions(ir, "nctaid");
  words[NOTE_BLOCK] = pack_dimensions(ir, "ntid");
  for (unsigned i = 0; i < arguments->len; i++)
    words[NOTE_ARGUMENTS + i] = argument_word(ir, AT(RecordedArgument, arguments, i));

  LLVMValueRef state = build_in_bank(pass, unit, unit->state);
  LLVMValueRef slot = LLVMBuildURem(builder, words[NOTE_GRID_ID], ir_i64(ir, NOTE_SLOTS), "");
  LLVMValueRef note = LLVMBuildAdd(
      builder, state,
      LLVMBuildMul(builder, slot, ir_i64(ir, note_words(unit->shape) * sizeof(uint64_t)), ""),
      "note");
  for (unsigned i = note_words(unit->shape); i-- > 0;) {
    store_word(ir, note, STATE_NOTES + i, words[i]);
    if (i != NOTE_CHECK) words[NOTE_CHECK] = LLVMBuildAdd(builder, words[NOTE_CHECK], words[i], "");
  }
  ir_build_side_effect(ir, "red.relaxed.gpu.global.add.u64 [$0+$1], 1;", "l,n",
                       VALUES(state, ir_i64(ir, STATE_LAUNCHES * sizeof(uint64_t))));
  LLVMValueRef blocks = combine_dimensions(ir, "nctaid", LLVMMul);
  unit->thread_count =
      LLVMBuildMul(builder, blocks, combine_dimensions(ir, "ntid", LLVMMul), "threads");
}

static void start_kernel(Pass *pass, Unit *unit, LLVMBasicBlockRef body) {
  const Ir *ir = &pass->ir;
  unit->state = add_stand_in(ir);
  unit->shards = add_stand_in(ir);
  LLVMBasicBlockRef first =
      LLVMInsertBasicBlockInContext(ir->context, body, "flopmeter.first_thread");
  LLVMValueRef block = combine_dimensions(ir, "ctaid", LLVMOr);
  LLVMValueRef position =
      LLVMBuildOr(ir->builder, block, combine_dimensions(ir, "tid", LLVMOr), "");
  LLVMBuildCondBr(
      ir->builder,
      LLVMBuildIsNull(ir->builder, LLVMBuildTrunc(ir->builder, position, ir->i32, ""), ""), first,
      body);
  LLVMPositionBuilderAtEnd(ir->builder, first);
  note_launch(pass, unit);
  unit->first_thread = LLVMBuildBr(ir->builder, body);
}

static void start_guest(Pass *pass, Unit *unit, LLVMBasicBlockRef body) {
  const Ir *ir = &pass->ir;
  unit->counter_count = add_stand_in(ir);
  unit->guest_host = ir_call(ir, "flopmeter_find_host", ir->pointer, VALUES(pass->running));
  unit->guest_shards = ir_call(ir, "flopmeter_find_counters", ir->i64,
                               VALUES(unit->guest_host, pass->arena, ir_i64(ir, unit->id),
                                      LLVMConstPtrToInt(unit->counter_count, ir->i64)));
  LLVMBuildBr(ir->builder, body);
}

void emit_prologue(Pass *pass, Unit *unit) {
  const Ir *ir = &pass->ir;
  unit->shard_mask = add_stand_in(ir);
  unit->shard_bytes = add_stand_in(ir);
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
  if (unit->is_guest)
    start_guest(pass, unit, body);
  else
    start_kernel(pass, unit, body);
}
