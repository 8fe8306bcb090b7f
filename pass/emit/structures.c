// Every field is a word wide, so neither side has padding.
#include "emit/structures.h"
#include <string.h>

LLVMValueRef constant_of_fields(const Ir *ir, const void *values, size_t size) {
  unsigned count = size / sizeof(LLVMValueRef);
  LLVMValueRef fields[count];
  memcpy((void *)fields, values, size);
  for (unsigned i = 0; i < count; i++) {
    g_assert(fields[i] != NULL);
    g_assert(LLVMStoreSizeOfType(ir->layout, LLVMTypeOf(fields[i])) == sizeof(uint64_t));
  }
  return LLVMConstStructInContext(ir->context, fields, count, false);
}

LLVMTypeRef type_of_fields(const Ir *ir, const bool *is_word, size_t count) {
  LLVMTypeRef types[count];
  for (size_t i = 0; i < count; i++)
    types[i] = is_word[i] ? ir->i64 : ir->pointer;
  return LLVMStructTypeInContext(ir->context, types, count, false);
}
