// Turns lifted IR back into PTX, once the pass has added to it.
//
// LLVM's backend would choose other instructions, and cannot write every directive. So the text that
// was lifted is kept, character for character, and only what was added is written, between its
// statements. If that needs one of the program's values, the register is copied as soon as it has it:
//
//     add.s32 %r2, %r1, 4;
//     mov.b32 %flopmeter_r0, %r2;
//
// Functions and variables that are wholly new do go through the backend.
#ifndef FLOPMETER_IR_SPLICE_H
#define FLOPMETER_IR_SPLICE_H

#include "ir/lift.h"

// The function attribute that becomes .maxnreg.
#define MOST_REGISTERS_ATTRIBUTE "nvvm.maxnreg"

// `module` is the lifted one or a clone, and is left with only what was added. A function that has
// been deleted, or made available_externally, is left out. A call that is marked alwaysinline is
// inlined. Free with g_free.
char *splice_ptx(const Lifted *lifted, LLVMModuleRef module, LLVMTargetMachineRef machine);

#endif
