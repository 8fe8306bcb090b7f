// Asks ptxas what a module's functions need, which nothing else knows.
#ifndef FLOPMETER_PASS_COMPILER_PTXAS_H
#define FLOPMETER_PASS_COMPILER_PTXAS_H

#include "pass.h"

typedef struct {
  // With separate compilation each function has its own. Otherwise a kernel's covers its callees.
  unsigned registers;
  unsigned least_frame_bytes,
      most_frame_bytes; // ptxas may compile a function once for each kernel.
} Usage;

// Takes over the module. The result is empty if ptxas fails, as it then will in the real build.
GHashTable *measure_usage(Pass *pass, LLVMModuleRef module);
// All zeros if the function was not measured.
Usage usage_of(GHashTable *usages, LLVMValueRef function);

#endif
