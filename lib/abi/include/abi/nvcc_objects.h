// How 'flopmeter nvcc', the cicc that it puts in place of nvcc's, and their objects work together.
#ifndef FLOPMETER_ABI_NVCC_OBJECTS_H
#define FLOPMETER_ABI_NVCC_OBJECTS_H

// Environment variables for cicc: the folder of the real one, and the pass's options, one to a line.
#define REAL_CICC_VARIABLE "FLOPMETER_CICC_PATH"
#define PASS_OPTIONS_VARIABLE "FLOPMETER_PASS_OPTIONS"

// An object calls this in place of `register_all`, which registers its kernels and variables. The last
// two are device symbols, or NULL if it has no counters.
void flopmeter_register_object(void **binary, void (*register_all)(void **), const char *header,
                               const char *drain);

#endif
