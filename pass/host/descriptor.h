// The HostModule that describes an object to the runtime, while it is being put together.
#ifndef FLOPMETER_PASS_HOST_DESCRIPTOR_H
#define FLOPMETER_PASS_HOST_DESCRIPTOR_H

#include "pass.h"

typedef struct {
  Pass *pass;
  const Ir *ir;
  LLVMValueRef module; // The HostModule, made on first use.
  LLVMValueRef header, drain;
  GPtrArray *kernels; // Constant HostKernels.
} Host;

bool has_descriptor(LLVMModuleRef module);
// The HostModule's address. It gets its contents from finish_descriptor, if it was ever asked for.
LLVMValueRef descriptor_address(Host *host);
void add_kernel(Host *host, LLVMValueRef stub, LLVMValueRef symbol);
void finish_descriptor(Host *host);

#endif
