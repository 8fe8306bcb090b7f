// Turns the NVPTX IR or the PTX of a program into host code.
#ifndef FLOPMETER_CPU_ENGINE_JIT_JIT_H
#define FLOPMETER_CPU_ENGINE_JIT_JIT_H

#include "engine/run/run.h"

enum { PARAMETER_ALIGNMENT = 64 };

// What one object registers, or several that were linked as relocatable code.
typedef struct {
  const void *fat_binary;
  GSList *ptx; // Texts, which nvcc's builds give in place of what the fat binary has.
  // The symbol of each managed variable to a pointer that holds its address, once it has one.
  GHashTable *managed;
} DeviceCode;

// That code on one device.
typedef struct Program Program;

typedef struct {
  void *address;
  size_t size;
} Variable;

typedef struct {
  char *symbol;
  size_t parameter_bytes;
  GArray *parameters; // Variable, with offsets for addresses.
  unsigned max_threads, architecture;
  unsigned registers; // As ptxas reports them; 0 if it could not assemble the kernel.
  Code code;
} Function;

// Does now what needs the loader, which may be locked when a kernel is first launched.
void start_compiler(void);

// These are safe on any thread. They return NULL, with a message on stderr unless the thing is
// simply not there.
Program *program_load(const DeviceCode *code);
const Variable *program_variable(Program *program, const char *symbol);
const Function *program_kernel(Program *program, const char *symbol);
// Gives variables their initial values again.
void program_reset(Program *program);

#endif
