// What every step of the lifter uses: errors, anchors and types.
#include "lift/lifter.h"

enum { MAX_VARIABLE_SHIFT = 40, MAX_ALIGNMENT = 1 << 29, MAX_VECTOR = 8 };

void lift_fail(Lifter *lifter, const char *format, ...) {
  if (lifter->error)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *problem = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *valid = g_utf8_make_valid(problem, -1);
  lifter->error =
      g_strdup_printf("line %u: %s", lifter->statement ? lifter->statement->line : 1, valid);
}

void lift_anchor(const Lifter *lifter, LLVMValueRef instruction) {
  if (lifter->purpose != LIFT_TO_COUNT)
    return;
  const Ir *ir = &lifter->ir;
  LLVMMetadataRef number =
      LLVMValueAsMetadata(ir_i32(ir, statement_number(lifter->lifted, lifter->statement)));
  LLVMSetMetadata(instruction, lifter->lifted->anchor_kind,
                  LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, &number, 1)));
}

LLVMTypeRef integer_type(const Lifter *lifter, unsigned bits) {
  return LLVMIntTypeInContext(lifter->ir.context, bits);
}

LLVMTypeRef element_type(Lifter *lifter, const PtxStatement *declaration) {
  PtxType type = ptx_last_type(declaration);
  unsigned count = ptx_count(declaration, 'v');
  unsigned bits = type.bits * type.lanes * count;
  bool is_whole = type.kind == TYPE_PREDICATE ? count == 1 && ptx_declares(declaration, "reg")
                                              : bits >= 8 && (bits & (bits - 1)) == 0;
  if (is_whole && count <= MAX_VECTOR)
    return integer_type(lifter, bits);
  g_autofree char *words = ptx_mnemonic(declaration);
  lifter->statement = declaration;
  lift_fail(lifter, "the type of .%s is not supported", words);
  return lifter->ir.i8;
}

LLVMTypeRef declared_type(Lifter *lifter, const PtxStatement *declaration,
                          const PtxOperand *declared) {
  LLVMTypeRef element = element_type(lifter, declaration);
  if (declared->value >> MAX_VARIABLE_SHIFT) {
    lift_fail(lifter, "%s has more than 2^40 elements", declared->name);
    return element;
  }
  return declared->is_array ? LLVMArrayType2(element, declared->value) : element;
}

unsigned declared_alignment(Lifter *lifter, const PtxStatement *declaration) {
  unsigned alignment = declaration->alignment;
  if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0) {
    lift_fail(lifter, ".align %u is not a power of two up to 2^29", alignment);
    return 1;
  }
  return MAX(alignment, MAX(LLVMGetIntTypeWidth(element_type(lifter, declaration)) / 8, 1));
}

LLVMValueRef find_global(const Lifter *lifter, const char *name) {
  LLVMValueRef found = g_hash_table_lookup(lifter->aliases, name);
  if (!found)
    found = LLVMGetNamedFunction(lifter->ir.module, name);
  return found ? found : LLVMGetNamedGlobal(lifter->ir.module, name);
}
