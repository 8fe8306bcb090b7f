// Every kernel keeps its launch bounds and gets its register limit, also after the optimiser has
// deleted many functions. LLVM 19 remembers their annotations by address, and addresses vary by run.
// RUN: for run in 1 2 3; do flopmeter c++ --device gpu -ptx -o - %s; done > bounds.ptx
// RUN: test "$(grep -c 'maxntid 128' bounds.ptx)" = 192
// RUN: test "$(grep -c maxnreg bounds.ptx)" = 192

template <int Number> __device__ float term(float start) {
  return start + Number;
}

#define TERM term<__COUNTER__>(0)
#define TERMS_6 (TERM + TERM + TERM + TERM + TERM + TERM)
#define KERNEL(name)                                                                               \
  __global__ void __launch_bounds__(128) name(float *out) {                                        \
    *out = TERMS_6 + TERMS_6 + TERMS_6 + TERMS_6 + TERMS_6 + TERMS_6;                              \
  }
#define KERNELS_4(name) KERNEL(name##a) KERNEL(name##b) KERNEL(name##c) KERNEL(name##d)
#define KERNELS_16(name) KERNELS_4(name##a) KERNELS_4(name##b) KERNELS_4(name##c) KERNELS_4(name##d)

KERNELS_16(first)
KERNELS_16(second)
KERNELS_16(third)
KERNELS_16(fourth)
