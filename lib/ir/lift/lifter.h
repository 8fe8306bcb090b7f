// The state of the lifter, and its steps. After an error they go on, with values that mean nothing.
#ifndef FLOPMETER_IR_LIFT_LIFTER_H
#define FLOPMETER_IR_LIFT_LIFTER_H

#include "lift/marks.h"
#include "ptx/types.h"

typedef struct {
  Lifted *lifted;
  LiftPurpose purpose;
  Ir ir;
  GHashTable *aliases; // A name to the function that it stands for.
  const PtxStatement *statement;
  char *error;
  // Of the function in hand.
  const PtxFunction *source;
  LLVMValueRef function;
  LLVMBuilderRef entry; // Makes allocas.
  void **places;        // For each symbol, its memory or its block, once that is needed.
} Lifter;

// lifter.c
G_GNUC_PRINTF(2, 3) void lift_fail(Lifter *lifter, const char *format, ...);
// Makes an instruction the anchor of the statement in hand.
void lift_anchor(const Lifter *lifter, LLVMValueRef instruction);
LLVMTypeRef integer_type(const Lifter *lifter, unsigned bits);
// The type of what a declaration declares, or of one element if that is an array.
LLVMTypeRef element_type(Lifter *lifter, const PtxStatement *declaration);
LLVMTypeRef declared_type(Lifter *lifter, const PtxStatement *declaration,
                          const PtxOperand *declared);
unsigned declared_alignment(Lifter *lifter, const PtxStatement *declaration);
// The function or variable that has a name in the whole file, or NULL.
LLVMValueRef find_global(const Lifter *lifter, const char *name);

// variables.c
LLVMValueRef declare_variable(Lifter *lifter, const PtxStatement *declaration,
                              const PtxOperand *declared, const char *name);
// Returns the variable that has taken its place.
LLVMValueRef initialise_variable(Lifter *lifter, LLVMValueRef variable,
                                 const PtxStatement *declaration, const PtxOperand *declared);

// signatures.c
void declare_function(Lifter *lifter, const PtxStatement *header);
bool is_array(const PtxStatement *parameter);
// A result that is an array is written through a pointer, which comes before the parameters.
bool returns_array(const PtxStatement *header);

// operands.c
bool is_register(const PtxOperand *operand);
unsigned register_bits(Lifter *lifter, const PtxOperand *operand);
// A parameter that is no array, as an integer.
LLVMValueRef parameter_value(Lifter *lifter, const PtxSymbol *parameter);
// A pointer to what a symbol names. NULL for the like of special registers.
LLVMValueRef memory_of(Lifter *lifter, const PtxSymbol *symbol);
// A register's value or a variable's address, without the operand's offset or sign. Otherwise NULL.
LLVMValueRef read_name(Lifter *lifter, const PtxOperand *operand);
void write_register(Lifter *lifter, const PtxOperand *operand, LLVMValueRef value);

// native.c: returns false, having built nothing, if the statement has to be carried.
bool lift_natively(Lifter *lifter, const PtxStatement *statement);

// carried.c
void carry_as_asm(Lifter *lifter, const PtxStatement *statement, bool with_guard);

// calls.c
void lift_call(Lifter *lifter, const PtxStatement *call);

// body.c
void lift_body(Lifter *lifter, const PtxFunction *source);

#endif
