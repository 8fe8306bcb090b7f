// The marks and names by which the pass, the runtime and the CPU device recognise each other.
#ifndef FLOPMETER_ABI_CPU_DEVICE_H
#define FLOPMETER_ABI_CPU_DEVICE_H

enum { CPU_DEVICE_ARCHITECTURE = 80 };

// Starts the counters' inline PTX, which the CPU device may run as one atomic add of $1 to [$0].
#define ADD_MARKER "// flopmeter.add\n"
// That PTX ends in this and then "[$0], $1", which shows those operands in a whole file.
#define ADD_END_MARKER "\n// flopmeter.added "
// Starts other inline PTX of flopmeter's that reads memory: it is not the program's traffic, and it
// never waits for a block that has not started.
#define OWN_MARKER "// flopmeter.own\n"
// A number that grows as the CPU device gets through work that must come to an end. The
// runtime knows the CPU device by it.
#define CPU_PROGRESS "flopmeter_cpu_progress"
// A function attribute: the registers that ptxas gives it.
#define REGISTERS_ATTRIBUTE "flopmeter-registers"
// In PTX a comment says so instead. The function's name and the number follow.
#define REGISTERS_MARKER "// flopmeter.registers "
// Precedes a byte count and that much bitcode or PTX, in the fat binary of clang's build for the CPU
// device.
#define CODE_MARKER "flopmeter-cpu-ir"

// nvcc's builds hand over their PTX as they register their kernels.
void flopmeter_cpu_add_ptx(void **binary, const char *ptx);

#endif
