// Reads the device code of a program, which has a piece for each object that was linked into it.
#ifndef FLOPMETER_CPU_ENGINE_JIT_PIECES_H
#define FLOPMETER_CPU_ENGINE_JIT_PIECES_H

#include "engine/jit/compile.h"

// Returns NULL, with a message on stderr, if that fails.
LLVMModuleRef read_pieces(const DeviceCode *code);

#endif
