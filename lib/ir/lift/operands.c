// Each register is an alloca until the module is done. All hold integers, whatever their types.
#include "lift/lifter.h"
#include <string.h>

bool is_register(const PtxOperand *operand) {
  return operand->symbol && ptx_is_register(operand->symbol);
}

unsigned register_bits(Lifter *lifter, const PtxOperand *operand) {
  return LLVMGetIntTypeWidth(LLVMGetAllocatedType(memory_of(lifter, operand->symbol)));
}

static LLVMValueRef argument_of(const Lifter *lifter, const PtxSymbol *parameter) {
  return LLVMGetParam(lifter->function,
                      parameter->position + returns_array(lifter->source->header));
}

LLVMValueRef parameter_value(Lifter *lifter, const PtxSymbol *parameter) {
  return LLVMBuildBitCast(lifter->entry, argument_of(lifter, parameter),
                          element_type(lifter, parameter->declaration), "");
}

static LLVMValueRef allocate_register(Lifter *lifter, const PtxSymbol *symbol) {
  char name[sizeof "%4294967295"];
  g_snprintf(name, sizeof name, "%c%u", REGISTER_MARK, symbol->number);
  return LLVMBuildAlloca(lifter->entry, element_type(lifter, symbol->declaration), name);
}

static LLVMValueRef allocate_variable(Lifter *lifter, const PtxSymbol *symbol) {
  const PtxStatement *declaration = symbol->declaration;
  const PtxOperand *declared = ptx_operand(declaration, 0);
  while (strcmp(declared->name, symbol->name) != 0)
    declared++;
  g_autofree char *name = g_strdup_printf("%c%s%c%u", SCOPE_MARK, symbol->name, SCOPE_MARK,
                                          statement_number(lifter->lifted, declaration));
  if (!ptx_declares(declaration, "local") && !ptx_declares(declaration, "param")) {
    LLVMValueRef variable = declare_variable(lifter, declaration, declared, name);
    return initialise_variable(lifter, variable, declaration, declared);
  }
  LLVMValueRef memory =
      LLVMBuildAlloca(lifter->entry, declared_type(lifter, declaration, declared), name);
  LLVMSetAlignment(memory, declared_alignment(lifter, declaration));
  return memory;
}

static LLVMValueRef find_outside(Lifter *lifter, const char *name) {
  LLVMValueRef global = find_global(lifter, name);
  if (!global && name[0] != '%' && strcmp(name, "_") != 0 && strcmp(name, "WARP_SZ") != 0)
    lift_fail(lifter, "%s is not declared", name);
  return global;
}

static LLVMValueRef make_memory(Lifter *lifter, const PtxSymbol *symbol) {
  const PtxStatement *header = lifter->source->header;
  bool is_parameter = symbol->kind == SYMBOL_PARAMETER;
  if (symbol->kind == SYMBOL_OUTSIDE)
    return find_outside(lifter, symbol->name);
  if (is_parameter && is_array(symbol->declaration) && !ptx_is_register(symbol))
    return argument_of(lifter, symbol);
  if (symbol->kind == SYMBOL_VARIABLE && returns_array(header) &&
      symbol->declaration == AT(PtxStatement, header->signature->results, 0)) {
    return LLVMGetParam(lifter->function, 0);
  }
  LLVMValueRef memory = ptx_is_register(symbol) ? allocate_register(lifter, symbol)
                                                : allocate_variable(lifter, symbol);
  if (is_parameter && !is_array(symbol->declaration))
    LLVMBuildStore(lifter->entry, parameter_value(lifter, symbol), memory);
  return memory;
}

LLVMValueRef memory_of(Lifter *lifter, const PtxSymbol *symbol) {
  if (symbol->kind == SYMBOL_LABEL) {
    lift_fail(lifter, "the label %s is not supported as an operand", symbol->name);
    return NULL;
  }
  void **place = &lifter->places[symbol->number];
  if (!*place)
    *place = make_memory(lifter, symbol);
  return *place;
}

LLVMValueRef read_name(Lifter *lifter, const PtxOperand *operand) {
  const Ir *ir = &lifter->ir;
  LLVMValueRef memory = operand->symbol ? memory_of(lifter, operand->symbol) : NULL;
  if (!memory)
    return NULL;
  if (is_register(operand))
    return LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(memory), memory, "");
  if (operand->address && ptx_space(lifter->statement, 0) == SPACE_GENERIC)
    memory = LLVMBuildPointerCast(ir->builder, memory, ir->pointer, "");
  return LLVMBuildPtrToInt(ir->builder, memory, ir->i64, "");
}

void write_register(Lifter *lifter, const PtxOperand *operand, LLVMValueRef value) {
  LLVMValueRef memory = memory_of(lifter, operand->symbol);
  g_assert(LLVMTypeOf(value) == LLVMGetAllocatedType(memory));
  LLVMBuildStore(lifter->ir.builder, value, memory);
}
