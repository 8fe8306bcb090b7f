// The steps of the program that stands in for nvcc's compiler from CUDA to PTX.
#ifndef FLOPMETER_CICC_CICC_H
#define FLOPMETER_CICC_CICC_H

#include "ptx_level.h"

// options.c
// The word after one of cicc's options, or NULL.
const char *option_value(char *const *words, const char *option);
bool has_option(char *const *words, const char *option);
const char *source_of(char *const *words);
// What cicc's words, the environment and its output say of the build.
void describe_build(PtxJob *job, char *const *words, const char *ptx);

// signatures.c: reads them from the device code as C, which cicc writes beside its PTX.
GHashTable *read_signatures(const char *device_code);

// stub.c: has the object register its counters, and hand `cpu_ptx` to the CPU device unless that is
// NULL. Returns NULL if the stub is not as expected.
char *extend_stub(const char *stub, const CountedPtx *counted, const char *cpu_ptx);

#endif
