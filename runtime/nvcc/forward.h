// nvcc's host code has no IR for the pass to wrap calls in, so redirect.h sends them to this library.
// It is static, so that each program and shared library passes them on to its own cudart. It has a
// file for each library that it passes calls to, since a program need not link them all.
//
// The functions have only integers, pointers and dim3 as arguments, and no more than fill eight words.
// x86-64 and AArch64 pass those as they would eight integers, so one prototype serves for all.
#ifndef FLOPMETER_RUNTIME_NVCC_FORWARD_H
#define FLOPMETER_RUNTIME_NVCC_FORWARD_H

#include "abi/hooks.h"

enum { CALL_WORDS = 8 };

#define WORD_PARAMETERS                                                                            \
  uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h
#define WORD_ARGUMENTS a, b, c, d, e, f, g, h

typedef int CudaFunction(WORD_PARAMETERS);

typedef struct {
  const char *name;
  CudaFunction *function; // NULL if this version of its library lacks it.
  unsigned kind;
  int subject, detail;
} Hook;

extern const Cudart flopmeter_cudart;

int flopmeter_forward(const Hook *hook, uint64_t words[CALL_WORDS]);

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define DEFINE_HOOK(name, kind, subject, detail)                                                   \
  __attribute__((weak)) CudaFunction name;                                                         \
  __attribute__((weak)) int flopmeter_hooked_##name(WORD_PARAMETERS) {                             \
    static const Hook hook = {#name, name, kind, subject, detail};                                 \
    return flopmeter_forward(&hook, (uint64_t[]){WORD_ARGUMENTS});                                 \
  }

// A linker leaves out a library that has only weak references.
#define REQUIRE_LIBRARY_WITH(name)                                                                 \
  CudaFunction name;                                                                               \
  __attribute__((used)) static CudaFunction *const required = name;
// NOLINTEND(bugprone-macro-parentheses)

#endif
