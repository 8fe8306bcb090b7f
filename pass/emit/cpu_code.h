// The last step of a build for the CPU device.
#ifndef FLOPMETER_PASS_EMIT_CPU_CODE_H
#define FLOPMETER_PASS_EMIT_CPU_CODE_H

#include "pass.h"

// Swaps the module for one that holds it as bitcode,
void embed_bitcode(Pass *pass);
// or for one that holds this.
void embed_code(Pass *pass, const char *code, uint64_t size);
// Comments for the end of the module's PTX, which give each function's registers.
char *list_registers(Pass *pass);

#endif
