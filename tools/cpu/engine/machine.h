// What translated kernels and the native parts of the CPU device know of each other. Freestanding,
// since it is also compiled into bitcode.
#ifndef FLOPMETER_CPU_ENGINE_MACHINE_H
#define FLOPMETER_CPU_ENGINE_MACHINE_H

#include "ptx/execute/operation.h"

// A block's shared memory: the dynamic part, then the variables. It lies below 4 GiB, so that a
// shared address and a generic one are the same number.
enum { DYNAMIC_SHARED_BYTES = 256 << 10, SHARED_WINDOW_BYTES = 512 << 10 };

// run/block.c
__attribute__((const)) Registers *cpu_self(void);
// A place where a thread may be waiting for another, or relying on its warp to run in step.
void cpu_spin(uint32_t site);
// What a thread has just read there, by which it may be waiting for another block.
void cpu_polled(uint64_t address, uint64_t value);
void cpu_check_stack(void);
__attribute__((noreturn)) void cpu_trap(void);
__attribute__((noreturn)) void cpu_refuse(const char *what);
// run/system.c
uint64_t cpu_clock(void);

#endif
