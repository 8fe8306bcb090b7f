// The last step of a build for the CPU device.
#ifndef FLOPMETER_PASS_EMIT_CPU_BITCODE_H
#define FLOPMETER_PASS_EMIT_CPU_BITCODE_H

#include "pass.h"

void embed_for_cpu(Pass *pass);

#endif
