// Functions are declared first and variables next, since a body or an initialiser may name any.
#include "lift/lifter.h"
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"
#define DATA_LAYOUT "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"

typedef void Step(Lifter *lifter, const PtxStatement *statement);

static void for_each_outer_statement(Lifter *lifter, Step *step) {
  const PtxProgram *program = lifter->lifted->program;
  unsigned functions = 0;
  for (unsigned i = 0; i < program->statements->len && !lifter->error; i++) {
    const PtxStatement *statement = statement_numbered(lifter->lifted, i);
    lifter->statement = statement;
    step(lifter, statement);
    if (statement->kind == PTX_FUNCTION) {
      const PtxFunction *function = program->functions->pdata[++functions];
      i = statement_number(lifter->lifted, function->end - 1);
    }
  }
}

static bool declares_variables(const PtxStatement *statement) {
  return !statement->signature && !ptx_declares(statement, "alias");
}

static void add_function(Lifter *lifter, const PtxStatement *statement) {
  if (statement->signature)
    declare_function(lifter, statement);
  else if (statement->kind != PTX_DECLARATION)
    lift_fail(lifter, "expected a declaration, as this is outside all functions");
}

// Other objects may call the alias, so it gets a body that passes the call on.
static void forward_calls(const Ir *ir, LLVMValueRef alias, LLVMValueRef function) {
  unsigned count = LLVMCountParams(alias);
  g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count + 1);
  LLVMGetParams(alias, arguments);
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, alias, ""));
  LLVMValueRef call =
      LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(alias), function, arguments, count, "");
  LLVMBuildRet(ir->builder, LLVMTypeOf(call) == ir->nothing ? NULL : call);
  LLVMSetLinkage(alias, LLVMWeakAnyLinkage);
}

static void add_alias(Lifter *lifter, const PtxStatement *statement) {
  if (statement->signature || !ptx_declares(statement, "alias"))
    return;
  const PtxOperand *names = ptx_operand(statement, 0);
  bool is_pair = statement->operands->len == 2;
  LLVMValueRef alias = is_pair ? LLVMGetNamedFunction(lifter->ir.module, names[0].name) : NULL;
  LLVMValueRef function = is_pair ? LLVMGetNamedFunction(lifter->ir.module, names[1].name) : NULL;
  if (!alias || !function || ir_is_kernel(function) || ir_is_kernel(alias) ||
      lifted_header(lifter->lifted, alias)->kind == PTX_FUNCTION ||
      lifted_header(lifter->lifted, function)->kind != PTX_FUNCTION ||
      LLVMGlobalGetValueType(alias) != LLVMGlobalGetValueType(function) ||
      !g_hash_table_insert(lifter->aliases, (char *)names[0].name, function)) {
    lift_fail(lifter, ".alias takes a declared function, and a defined one of the same type");
  } else if (lifter->purpose == LIFT_TO_RUN) {
    forward_calls(&lifter->ir, alias, function);
  } else {
    LLVMSetLinkage(function, LLVMExternalLinkage);
  }
}

static void add_variables(Lifter *lifter, const PtxStatement *statement) {
  if (!declares_variables(statement))
    return;
  FOR_EACH (PtxOperand, declared, statement->operands) {
    LLVMValueRef earlier = find_global(lifter, declared->name);
    if (earlier && ptx_declares(statement, "extern") && LLVMIsAGlobalVariable(earlier))
      continue;
    LLVMValueRef variable = declare_variable(lifter, statement, declared, declared->name);
    if (!earlier)
      continue;
    if (LLVMIsAGlobalVariable(earlier) && LLVMIsDeclaration(earlier) &&
        LLVMTypeOf(earlier) == LLVMTypeOf(variable)) {
      ir_replace_variable(earlier, variable);
    } else {
      lift_fail(lifter, "%s is defined twice", declared->name);
    }
  }
}

static void add_initial_values(Lifter *lifter, const PtxStatement *statement) {
  if (!declares_variables(statement))
    return;
  FOR_EACH (PtxOperand, declared, statement->operands) {
    initialise_variable(lifter, find_global(lifter, declared->name), statement, declared);
  }
}

static void lift_module(Lifter *lifter) {
  const PtxProgram *program = lifter->lifted->program;
  if (!program->target || !g_str_has_prefix(program->target, "sm_"))
    lift_fail(lifter, "expected a .target such as sm_80");
  if (program->address_bits != 64)
    lift_fail(lifter, "expected .address_size 64");
  if (program->statements->len > 0 &&
      statement_numbered(lifter->lifted, 0)->offset < program->contents_offset) {
    lift_fail(lifter, "expected .address_size before all declarations");
  }
  Step *const steps[] = {add_function, add_alias, add_variables, add_initial_values};
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
    for_each_outer_statement(lifter, steps[i]);
  for (unsigned i = 1; i < program->functions->len && !lifter->error; i++)
    lift_body(lifter, program->functions->pdata[i]);
  if (!lifter->error)
    g_free(ir_run_passes(lifter->ir.module, "function(mem2reg)", NULL));
}

Lifted *lift_ptx(const char *text, LLVMContextRef context, LiftPurpose purpose, char **error) {
  PtxProgram *program = ptx_read(text, NULL, 0, error);
  if (!program)
    return NULL;
  Lifted *lifted = g_new(Lifted, 1);
  *lifted = (Lifted){.text = g_strdup(text),
                     .program = program,
                     .module = LLVMModuleCreateWithNameInContext("", context),
                     .anchor_kind = LLVMGetMDKindIDInContext(context, "ptx", strlen("ptx"))};
  LLVMSetTarget(lifted->module, TRIPLE);
  LLVMSetDataLayout(lifted->module, DATA_LAYOUT);
  g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
  Lifter lifter = {.lifted = lifted,
                   .purpose = purpose,
                   .ir = ir_open(lifted->module),
                   .aliases = aliases,
                   .entry = LLVMCreateBuilderInContext(context)};
  lift_module(&lifter);
  LLVMDisposeBuilder(lifter.entry);
  ir_close(&lifter.ir);
  if (!lifter.error)
    return lifted;
  *error = lifter.error;
  LLVMDisposeModule(lifted->module);
  lifted_free(lifted);
  return NULL;
}

void lifted_free(Lifted *lifted) {
  ptx_free(lifted->program);
  g_free(lifted->text);
  g_free(lifted);
}
