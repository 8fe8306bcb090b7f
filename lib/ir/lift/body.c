// The blocks of a function, which are in the order of its text.
#include "lift/lifter.h"

static LLVMBasicBlockRef new_block(const Lifter *lifter, BlockKind kind,
                                   const PtxStatement *statement) {
  char name[sizeof "@L4294967295"];
  g_snprintf(name, sizeof name, "%c%c%u", BLOCK_MARK, kind,
             statement_number(lifter->lifted, statement));
  return LLVMAppendBasicBlockInContext(lifter->ir.context, lifter->function, name);
}

// Each label that is jumped to gets a block.
static void find_targets(Lifter *lifter) {
  for (const PtxStatement *at = lifter->source->body; at < lifter->source->end; at++) {
    unsigned count;
    const PtxOperand *targets = ptx_branch_targets(at, &count);
    for (unsigned i = 0; i < count; i++) {
      void **block = &lifter->places[targets[i].symbol->number];
      if (!*block)
        *block = new_block(lifter, BLOCK_AT_LABEL, targets[i].symbol->declaration);
    }
  }
}

static bool is_reached(const Lifter *lifter) {
  return !LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(lifter->ir.builder));
}

static void begin_block(const Lifter *lifter, LLVMBasicBlockRef block) {
  LLVMBuilderRef builder = lifter->ir.builder;
  if (is_reached(lifter))
    LLVMBuildBr(builder, block);
  LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(builder));
  LLVMPositionBuilderAtEnd(builder, block);
}

// The statement's own way is the first successor, so a negated guard needs an instruction.
static LLVMValueRef branch_on_guard(Lifter *lifter, LLVMBasicBlockRef taken,
                                    LLVMBasicBlockRef skipped) {
  LLVMBuilderRef builder = lifter->ir.builder;
  const PtxOperand *guard = &lifter->statement->guard;
  LLVMValueRef condition = read_name(lifter, guard);
  if (guard->negated)
    condition = LLVMBuildNot(builder, condition, "");
  return LLVMBuildCondBr(builder, condition, taken, skipped);
}

static void lift_branch(Lifter *lifter, const PtxStatement *branch) {
  LLVMBasicBlockRef target = lifter->places[ptx_operand(branch, 0)->symbol->number];
  if (!branch->guarded) {
    lift_anchor(lifter, LLVMBuildBr(lifter->ir.builder, target));
    return;
  }
  LLVMBasicBlockRef next = new_block(lifter, BLOCK_AFTER, branch);
  lift_anchor(lifter, branch_on_guard(lifter, target, next));
  begin_block(lifter, next);
}

// Successor i is target i.
static void lift_indexed_branch(Lifter *lifter, const PtxStatement *branch) {
  const Ir *ir = &lifter->ir;
  unsigned count;
  const PtxOperand *targets = ptx_branch_targets(branch, &count);
  const PtxOperand *index = ptx_operand(branch, 0);
  if (!index || !is_register(index) || register_bits(lifter, index) != 32) {
    lift_fail(lifter, "the index of brx must be a 32-bit register");
    return;
  }
  LLVMValueRef choice = LLVMBuildSwitch(ir->builder, read_name(lifter, index),
                                        lifter->places[targets[0].symbol->number], count - 1);
  for (unsigned i = 1; i < count; i++)
    LLVMAddCase(choice, ir_i32(ir, i), lifter->places[targets[i].symbol->number]);
  lift_anchor(lifter, choice);
}

static LLVMValueRef build_return(Lifter *lifter) {
  const Ir *ir = &lifter->ir;
  LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(lifter->function));
  if (type == ir->nothing)
    return LLVMBuildRetVoid(ir->builder);
  const PtxSymbol *result = lifter->source->symbols->pdata[0];
  return LLVMBuildRet(ir->builder,
                      LLVMBuildLoad2(ir->builder, type, memory_of(lifter, result), ""));
}

static void lift_transfer(Lifter *lifter, const PtxStatement *statement) {
  if (ptx_is(statement, "call")) {
    lift_call(lifter, statement);
  } else if (ptx_is(statement, "brx")) {
    lift_indexed_branch(lifter, statement);
  } else if (ptx_is(statement, "ret") || ir_is_kernel(lifter->function)) {
    lift_anchor(lifter, build_return(lifter));
  } else {
    carry_as_asm(lifter, statement, false);
    LLVMBuildUnreachable(lifter->ir.builder);
  }
}

static void lift_guarded_transfer(Lifter *lifter, const PtxStatement *statement) {
  LLVMBasicBlockRef guarded = new_block(lifter, BLOCK_GUARDED, statement);
  LLVMBasicBlockRef past = new_block(lifter, BLOCK_PAST_GUARD, statement);
  branch_on_guard(lifter, guarded, past);
  begin_block(lifter, guarded);
  lift_transfer(lifter, statement);
  begin_block(lifter, past);
}

static bool has_sound_guard(Lifter *lifter, const PtxStatement *statement) {
  const PtxOperand *guard = &statement->guard;
  return !statement->guarded ||
         (is_register(guard) && !guard->selects && register_bits(lifter, guard) == 1);
}

static void lift_instruction(Lifter *lifter, const PtxStatement *statement) {
  if (!is_reached(lifter))
    begin_block(lifter, new_block(lifter, BLOCK_AFTER, statement - 1));
  bool transfers = ptx_leaves(statement) || ptx_is(statement, "call") || ptx_is(statement, "brx");
  if (!has_sound_guard(lifter, statement))
    lift_fail(lifter, "a guard must be a predicate register");
  else if (ptx_is(statement, "bra"))
    lift_branch(lifter, statement);
  else if (transfers && statement->guarded)
    lift_guarded_transfer(lifter, statement);
  else if (transfers)
    lift_transfer(lifter, statement);
  else if (!lift_natively(lifter, statement))
    carry_as_asm(lifter, statement, statement->guarded);
}

void lift_body(Lifter *lifter, const PtxFunction *source) {
  const Ir *ir = &lifter->ir;
  g_autofree void **places = g_new0(void *, source->symbols->len + 1);
  lifter->source = source;
  lifter->places = places;
  lifter->function = LLVMGetNamedFunction(ir->module, ptx_operand(source->header, 0)->name);
  LLVMBasicBlockRef entry = new_block(lifter, BLOCK_AFTER, source->header);
  LLVMPositionBuilderAtEnd(ir->builder, entry);
  begin_block(lifter, new_block(lifter, BLOCK_AFTER, source->body));
  LLVMPositionBuilderBefore(lifter->entry, LLVMGetBasicBlockTerminator(entry));
  find_targets(lifter);

  for (const PtxStatement *at = source->body; at < source->end && !lifter->error; at++) {
    lifter->statement = at;
    if (at->kind == PTX_INSTRUCTION)
      lift_instruction(lifter, at);
    else if (at->kind == PTX_LABEL && places[at->label->number])
      begin_block(lifter, places[at->label->number]);
    else if (at->signature)
      lift_fail(lifter, "a function cannot be declared inside another");
  }
  if (is_reached(lifter))
    build_return(lifter);
  lifter->places = NULL;
}
