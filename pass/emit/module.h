// Kinds of device global that several steps add.
#ifndef FLOPMETER_PASS_EMIT_MODULE_H
#define FLOPMETER_PASS_EMIT_MODULE_H

#include "pass.h"

// A global whose address stands for a constant until finish_module knows it.
LLVMValueRef add_stand_in(const Ir *ir);
LLVMValueRef add_bytes(const Ir *ir, const char *name, const void *bytes, size_t size);

#endif
