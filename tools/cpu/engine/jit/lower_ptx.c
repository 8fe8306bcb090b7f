// Each piece of PTX becomes a function of its own, to be inlined where the call was. In it every
// PTX register is a 64-bit variable, and every instruction a call on an array of its operands.
#include "abi/cpu_device.h"
#include "engine/jit/translate.h"
#include "engine/testing.h"
#include "ptx/cost.h"
#include "ptx/execute/describe.h"
#include "ptx/literals.h"
#include <string.h>

typedef struct {
  Translation *translation;
  const Ir *ir;
  const PtxCall *call;
  LLVMValueRef function;
  LLVMBuilderRef entry; // Makes allocas.
  LLVMValueRef *operands;
  void **places; // For each symbol, a register's variable or a label's block, once it is needed.
} Lowering;

static LLVMValueRef new_words(Lowering *lowering, uint64_t count) {
  return LLVMBuildAlloca(lowering->entry, LLVMArrayType2(lowering->ir->i64, MAX(count, 1)), "");
}

static LLVMValueRef word_at(const Ir *ir, LLVMValueRef words, uint64_t index) {
  return LLVMBuildInBoundsGEP2(ir->builder, ir->i64, words, VALUES(ir_i64(ir, index)), "");
}

static LLVMValueRef load_word(const Ir *ir, LLVMValueRef words, uint64_t index) {
  return LLVMBuildLoad2(ir->builder, ir->i64, word_at(ir, words, index), "");
}

static LLVMValueRef storage_of(Lowering *lowering, const PtxOperand *operand) {
  if (operand->asm_index >= 0 && operand->asm_index < (int)lowering->call->operands)
    return lowering->operands[operand->asm_index];
  if (!operand->symbol || operand->symbol->kind != SYMBOL_REGISTER)
    return NULL;
  void **storage = &lowering->places[operand->symbol->number];
  if (!*storage)
    *storage = new_words(lowering, 1);
  return *storage;
}

static LLVMValueRef read_special_register(const Ir *ir, const char *name) {
  if (!strcmp(name, "WARP_SZ"))
    return ir_i64(ir, WARP_SIZE);
  SpecialRegister which = ptx_special_register(name);
  return which == SPECIAL_COUNT ? NULL
                                : ir_call(ir, "cpu_special_register", ir->i64,
                                          VALUES(build_self(ir), ir_i32(ir, which)));
}

// NULL if the name means nothing here.
static LLVMValueRef read_operand(Lowering *lowering, const PtxOperand *operand, PtxType type) {
  const Ir *ir = lowering->ir;
  if (!operand->name)
    return ir_i64(ir, ptx_literal_bits(operand->literal, operand->value, type));
  LLVMValueRef storage = storage_of(lowering, operand);
  LLVMValueRef word = storage ? LLVMBuildLoad2(ir->builder, ir->i64, storage, "")
                              : read_special_register(ir, operand->name);
  if (word && operand->negated)
    word = LLVMBuildXor(ir->builder, word, ir_i64(ir, 1), "");
  return word && operand->value ? LLVMBuildAdd(ir->builder, word, ir_i64(ir, operand->value), "")
                                : word;
}

// cp.async may have that in place of a size.
static bool has_source_predicate(const Lowering *lowering, const PtxStatement *copy) {
  LLVMValueRef argument = ptx_call_argument(lowering->call, ptx_operand(copy, 3));
  PtxCost cost = ptx_cost(lowering->call->program, copy);
  return (argument && LLVMTypeOf(argument) == lowering->ir->i1) ||
         (cost.count == 2 && cost.charges[1].factors[0].scale == SCALE_UNLESS);
}

static bool lower_operation(Lowering *lowering, const PtxStatement *statement) {
  const Ir *ir = lowering->ir;
  Operation operation;
  const Implementation *implementation = describe_operation(statement, &operation);
  if (!implementation)
    return false;
  operation.site = lowering->translation->site;
  operation.ignores_source = ptx_is(statement, "cp") && has_source_predicate(lowering, statement);
  lowering->translation->needs_fibers |= implementation->needs_fibers;
  bool spins = may_spin(statement, &operation);
  if (spins)
    build_spin(lowering->translation);

  LLVMValueRef words = new_words(lowering, operation.operands + 1);
  for (unsigned i = 0; i < operation.operands; i++) {
    LLVMValueRef word = i < operation.results
                            ? ir_i64(ir, 0)
                            : read_operand(lowering, AT(PtxOperand, statement->operands, i),
                                           ptx_last_type(statement));
    if (!word)
      return false;
    LLVMBuildStore(ir->builder, word, word_at(ir, words, i));
  }
  LLVMValueRef constant = ir_constant_global(
      ir, "operation",
      LLVMConstStringInContext2(ir->context, (const char *)&operation, sizeof operation, true),
      ADDRESS_GENERIC);
  LLVMSetAlignment(constant, _Alignof(Operation));
  if (implementation->inlined) {
    ir_call(ir, implementation->inlined, ir->nothing,
            VALUES(build_self(ir), constant, words, word_at(ir, words, operation.results)));
  } else {
    LLVMTypeRef type =
        LLVMFunctionType(ir->nothing, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false);
    LLVMBuildCall2(ir->builder, type,
                   LLVMConstIntToPtr(ir_i64(ir, (uintptr_t)implementation->native), ir->pointer),
                   VALUES(constant, words), "");
  }

  // Sleeping is as good as reading the same again.
  bool polls = operation.results > 0 || ptx_is(statement, "nanosleep");
  if (spins && polls && !g_str_has_prefix(lowering->call->text, OWN_MARKER)) {
    LLVMValueRef nothing = ir_i64(ir, 0);
    build_polled(ir, operation.results ? load_word(ir, words, operation.results) : nothing,
                 operation.results ? load_word(ir, words, 0) : nothing);
  }

  for (unsigned i = 0; i < operation.results; i++) {
    const PtxOperand *result = AT(PtxOperand, statement->operands, i);
    LLVMValueRef storage = storage_of(lowering, result);
    if (storage)
      LLVMBuildStore(ir->builder, load_word(ir, words, i), storage);
    else if (g_strcmp0(result->name, "_") != 0)
      return false;
  }
  return true;
}

static LLVMBasicBlockRef new_block(const Lowering *lowering) {
  return LLVMAppendBasicBlockInContext(lowering->ir->context, lowering->function, "");
}

static void go_on_in(const Lowering *lowering, LLVMBasicBlockRef target, LLVMBasicBlockRef next) {
  LLVMBuildBr(lowering->ir->builder, target);
  LLVMPositionBuilderAtEnd(lowering->ir->builder, next);
}

static LLVMBasicBlockRef block_of(Lowering *lowering, const PtxSymbol *label) {
  void **block = &lowering->places[label->number];
  if (!*block)
    *block = new_block(lowering);
  return *block;
}

static bool lower_branch(Lowering *lowering, const PtxStatement *branch) {
  const Ir *ir = lowering->ir;
  unsigned count;
  const PtxOperand *targets = ptx_branch_targets(branch, &count);
  const PtxOperand *chooser = ptx_is(branch, "brx") ? ptx_operand(branch, 0) : NULL;
  LLVMValueRef index = chooser ? read_operand(lowering, chooser, (PtxType){0}) : ir_i64(ir, 0);
  if (!index || count == 0)
    return false;
  LLVMValueRef choice =
      LLVMBuildSwitch(ir->builder, LLVMBuildTrunc(ir->builder, index, ir->i32, ""),
                      block_of(lowering, targets[0].symbol), count - 1);
  for (unsigned i = 1; i < count; i++)
    LLVMAddCase(choice, ir_i32(ir, i), block_of(lowering, targets[i].symbol));
  LLVMPositionBuilderAtEnd(ir->builder, new_block(lowering));
  return true;
}

static void lower_instruction(Lowering *lowering, const PtxStatement *statement) {
  const Ir *ir = lowering->ir;
  LLVMValueRef guard =
      statement->guarded ? read_operand(lowering, &statement->guard, (PtxType){0}) : NULL;
  LLVMBasicBlockRef after = guard ? new_block(lowering) : NULL;
  if (guard) {
    LLVMBasicBlockRef taken = new_block(lowering);
    LLVMBuildCondBr(ir->builder, LLVMBuildTrunc(ir->builder, guard, ir->i1, ""), taken, after);
    LLVMPositionBuilderAtEnd(ir->builder, taken);
  }
  bool is_branch = ptx_is(statement, "bra") || ptx_is(statement, "brx");
  if ((statement->guarded && !guard) ||
      !(is_branch ? lower_branch(lowering, statement) : lower_operation(lowering, statement))) {
    const char *text = lowering->call->text + statement->offset;
    g_autofree char *quoted = g_strdup_printf("'%.*s'", (int)strcspn(text, ";"), text);
    build_refusal(ir, ir_callee(lowering->call->call) ? ir_name(ir_callee(lowering->call->call))
                                                      : quoted);
  }
  if (guard)
    go_on_in(lowering, after, after);
}

static void lower_statements(Lowering *lowering) {
  const PtxProgram *program = lowering->call->program;
  const PtxFunction *function = program->functions->pdata[0];
  if (program->functions->len > 1) {
    build_refusal(lowering->ir, "inline PTX that defines a function");
    return;
  }
  lowering->places = g_new0(void *, function->symbols->len);
  FOR_EACH (PtxStatement, statement, program->statements) {
    if (statement->kind == PTX_INSTRUCTION)
      lower_instruction(lowering, statement);
    if (statement->kind != PTX_LABEL)
      continue;
    LLVMBasicBlockRef block = block_of(lowering, statement->label);
    go_on_in(lowering, block, block);
  }
  g_free((void *)lowering->places);
}

static void build_body(Lowering *lowering) {
  const Ir *ir = lowering->ir;
  const PtxCall *call = lowering->call;
  LLVMPositionBuilderAtEnd(ir->builder, new_block(lowering));
  LLVMBasicBlockRef body = new_block(lowering);
  LLVMPositionBuilderBefore(lowering->entry, LLVMBuildBr(ir->builder, body));
  LLVMPositionBuilderAtEnd(ir->builder, body);
  for (unsigned i = 0; i < call->operands; i++) {
    unsigned source = MAX(i, call->results);
    while (call->inputs[i] && call->inputs[source] != call->inputs[i])
      source++;
    lowering->operands[i] = new_words(lowering, 1);
    LLVMBuildStore(ir->builder,
                   call->inputs[i]
                       ? to_word(ir, LLVMGetParam(lowering->function, source - call->results))
                       : ir_i64(ir, 0),
                   lowering->operands[i]);
  }
  if (call->program)
    lower_statements(lowering);
  else
    build_refusal(ir, "inline PTX that it cannot read");

  g_autofree LLVMValueRef *results = g_new0(LLVMValueRef, call->results + 1);
  for (unsigned i = 0; i < call->results; i++) {
    results[i] = from_word(ir, LLVMBuildLoad2(ir->builder, ir->i64, lowering->operands[i], ""),
                           ptx_call_result_type(call, i));
  }
  if (call->results > 0)
    LLVMBuildRet(ir->builder, ptx_call_pack_results(ir, call, results));
  else
    LLVMBuildRetVoid(ir->builder);
}

static bool fits_words(const Ir *ir, const PtxCall *call) {
  for (unsigned i = 0; i < call->operands; i++) {
    LLVMTypeRef type =
        i < call->results ? ptx_call_result_type(call, i) : LLVMTypeOf(call->inputs[i]);
    if (!LLVMTypeIsSized(type) || LLVMSizeOfTypeInBits(ir->layout, type) > 64)
      return false;
  }
  return true;
}

// The counters' own warp sums are only an optimisation.
static bool lower_counter_add(const Ir *ir, const PtxCall *call) {
  if (!g_str_has_prefix(call->text, ADD_MARKER) || is_testing(TEST_REAL_COUNTERS))
    return false;
  ir_call(ir, "cpu_count", ir->nothing, call->inputs, 2);
  return true;
}

void lower_ptx(Translation *translation, LLVMValueRef instruction) {
  const Ir *ir = &translation->ir;
  g_autoptr(PtxCall) call = ptx_call_read(translation->spellings, instruction);
  LLVMTypeRef type = LLVMGetCalledFunctionType(instruction);
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(instruction));
  LLVMPositionBuilderBefore(ir->builder, instruction);
  if (!fits_words(ir, call)) {
    build_refusal(ir, ir_callee(instruction) ? ir_name(ir_callee(instruction))
                                             : "inline PTX with operands wider than 64 bits");
  } else if (!lower_counter_add(ir, call)) {
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, call->operands + 1);
    Lowering lowering = {translation,
                         ir,
                         call,
                         LLVMAddFunction(ir->module, "ptx", type),
                         LLVMCreateBuilderInContext(ir->context),
                         operands};
    LLVMSetLinkage(lowering.function, LLVMInternalLinkage);
    ir_add_attribute(ir, lowering.function, "alwaysinline", 0);
    result = LLVMBuildCall2(ir->builder, type, lowering.function, call->inputs + call->results,
                            call->operands - call->results, "");
    build_body(&lowering);
    LLVMDisposeBuilder(lowering.entry);
  }
  if (call->results > 0)
    LLVMReplaceAllUsesWith(instruction, result);
  LLVMInstructionEraseFromParent(instruction);
}
