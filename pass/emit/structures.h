// Makes LLVM types and constants from the field lists in lib/abi, so that they cannot part from the
// C structures. For example:
//
//     FIELD_VALUES(HOST_KERNEL_FIELDS) kernel = {.stub = stub, .symbol = symbol};
//     LLVMValueRef constant = CONSTANT_OF_FIELDS(ir, kernel);
#ifndef FLOPMETER_PASS_EMIT_STRUCTURES_H
#define FLOPMETER_PASS_EMIT_STRUCTURES_H

#include "ir/ir.h"

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and declarators.
#define FIELD_VALUE(Type, name) LLVMValueRef name;
#define FIELD_VALUES(FIELDS)                                                                       \
  struct {                                                                                         \
    FIELDS(FIELD_VALUE)                                                                            \
  }
#define CONSTANT_OF_FIELDS(ir, values) constant_of_fields(ir, &(values), sizeof(values))

#define FIELD_IS_WORD(Type, name) _Generic((Type)0, uint64_t: true, default: false),
#define TYPE_OF_FIELDS(ir, FIELDS)                                                                 \
  type_of_fields(ir, (bool[]){FIELDS(FIELD_IS_WORD)}, sizeof((bool[]){FIELDS(FIELD_IS_WORD)}))
// NOLINTEND(bugprone-macro-parentheses)

LLVMValueRef constant_of_fields(const Ir *ir, const void *values, size_t size);
LLVMTypeRef type_of_fields(const Ir *ir, const bool *is_word, size_t count);

#endif
