// The module's own device code and data.
#ifndef FLOPMETER_PASS_EMIT_MODULE_H
#define FLOPMETER_PASS_EMIT_MODULE_H

#include "pass.h"

// Before and after the units are counted.
void link_device_code(Pass *pass);
void finish_module(Pass *pass);

// A global whose address stands for a constant until finish_module knows it.
LLVMValueRef add_placeholder(const Ir *ir);
LLVMValueRef add_bytes(const Ir *ir, const char *name, const void *bytes, size_t size);
// Changes a field of the finished module's header.
void set_header_word(const Pass *pass, size_t offset, uint64_t value);

#endif
