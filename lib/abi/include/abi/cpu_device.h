// The marks and names by which the pass, the runtime and the CPU device recognise each other.
#ifndef FLOPMETER_ABI_CPU_DEVICE_H
#define FLOPMETER_ABI_CPU_DEVICE_H

enum { CPU_DEVICE_ARCHITECTURE = 80 };

// Starts the counters' inline PTX, which the CPU device may run as one atomic add of $1 to [$0].
#define ADD_MARKER "// flopmeter.add\n"
// Starts other inline PTX of flopmeter's that reads memory: it is not the program's traffic, and it
// never waits for a block that has not started.
#define OWN_MARKER "// flopmeter.own\n"
// A number that grows as the CPU device gets through work that must come to an end. The
// runtime knows the CPU device by it.
#define CPU_PROGRESS "flopmeter_cpu_progress"
// A function attribute: the registers that ptxas gives it.
#define REGISTERS_ATTRIBUTE "flopmeter-registers"
// Precedes a byte count and that much bitcode, in the fat binary of a build for the CPU device.
#define BITCODE_MARKER "flopmeter-cpu-ir"

#endif
