// Structures that the pass builds as LLVM constants, and that C code reads. Each is one list of
// X(type, name), from which both sides make their type. Every field is a 64-bit word or a pointer.
#ifndef FLOPMETER_ABI_FIELDS_H
#define FLOPMETER_ABI_FIELDS_H

#define DECLARE_FIELD(Type, name) Type name; // NOLINT(bugprone-macro-parentheses)

#endif
