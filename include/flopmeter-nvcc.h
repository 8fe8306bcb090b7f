/* What nvcc gives CUDA files and clang does not. 'flopmeter c++' includes this in every file. */
#pragma clang system_header
#if defined(__CUDA__) && !defined(FLOPMETER_NVCC_H)
#define FLOPMETER_NVCC_H

#include <math.h>
#include <type_traits>

/* Thrust, CUB and libcu++ support clang, and must not take it for nvcc. Nor can it launch kernels
   from the device, as they would with relocatable code. */
#pragma push_macro("__NVCC__")
#undef __NVCC__
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#pragma pop_macro("__NVCC__")
#if defined(__CLANG_RDC__) && !defined(__CUDACC_RDC__)
#define __CUDACC_RDC__ 1
#define CUB_DISABLE_CDP 1
#endif

/* Clang needs no wrappers around device lambdas. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

/* Clang would give the host and the device a variable each. */
#undef __managed__
#define __managed__                                                                                \
  _Pragma("GCC error \"clang does not support __managed__; use cudaMallocManaged\"")

/* min and max in host code. As templates they yield to any other function of that name. */
template <class A, class B,
          class = typename std::enable_if<std::is_arithmetic<A>::value &&
                                          std::is_arithmetic<B>::value>::type>
__host__ typename std::common_type<A, B>::type min(A a, B b) {
  return b < a || a != a ? b : a;
}

template <class A, class B,
          class = typename std::enable_if<std::is_arithmetic<A>::value &&
                                          std::is_arithmetic<B>::value>::type>
__host__ typename std::common_type<A, B>::type max(A a, B b) {
  return a < b || a != a ? b : a;
}

/* The atomic built-ins, which libraries use once they see nvcc's version. All have system scope. */
enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define FLOPMETER_ATOMIC_0(function, order, ...) function(order)
#define FLOPMETER_ATOMIC_1(function, a, order, ...) function(a, order)
#define FLOPMETER_ATOMIC_2(function, a, b, order, ...) function(a, b, order)
#define FLOPMETER_ATOMIC_3(function, a, b, c, order, ...) function(a, b, c, order)
#define FLOPMETER_ATOMIC_5(function, a, b, c, d, e, order, ...) function(a, b, c, d, e, order)
#define __nv_atomic_thread_fence(...) FLOPMETER_ATOMIC_0(__atomic_thread_fence, __VA_ARGS__, )
#define __nv_atomic_load_n(...) FLOPMETER_ATOMIC_1(__atomic_load_n, __VA_ARGS__, )
#define __nv_atomic_load(...) FLOPMETER_ATOMIC_2(__atomic_load, __VA_ARGS__, )
#define __nv_atomic_store_n(...) FLOPMETER_ATOMIC_2(__atomic_store_n, __VA_ARGS__, )
#define __nv_atomic_store(...) FLOPMETER_ATOMIC_2(__atomic_store, __VA_ARGS__, )
#define __nv_atomic_exchange_n(...) FLOPMETER_ATOMIC_2(__atomic_exchange_n, __VA_ARGS__, )
#define __nv_atomic_exchange(...) FLOPMETER_ATOMIC_3(__atomic_exchange, __VA_ARGS__, )
#define __nv_atomic_compare_exchange_n(...)                                                        \
  FLOPMETER_ATOMIC_5(__atomic_compare_exchange_n, __VA_ARGS__, )
#define __nv_atomic_compare_exchange(...)                                                          \
  FLOPMETER_ATOMIC_5(__atomic_compare_exchange, __VA_ARGS__, )
#define __nv_atomic_fetch_add(...) FLOPMETER_ATOMIC_2(__atomic_fetch_add, __VA_ARGS__, )
#define __nv_atomic_fetch_sub(...) FLOPMETER_ATOMIC_2(__atomic_fetch_sub, __VA_ARGS__, )
#define __nv_atomic_fetch_and(...) FLOPMETER_ATOMIC_2(__atomic_fetch_and, __VA_ARGS__, )
#define __nv_atomic_fetch_or(...) FLOPMETER_ATOMIC_2(__atomic_fetch_or, __VA_ARGS__, )
#define __nv_atomic_fetch_xor(...) FLOPMETER_ATOMIC_2(__atomic_fetch_xor, __VA_ARGS__, )
#define __nv_atomic_fetch_min(...) FLOPMETER_ATOMIC_2(__atomic_fetch_min, __VA_ARGS__, )
#define __nv_atomic_fetch_max(...) FLOPMETER_ATOMIC_2(__atomic_fetch_max, __VA_ARGS__, )
#define __nv_atomic_add(...) (void)__nv_atomic_fetch_add(__VA_ARGS__)
#define __nv_atomic_sub(...) (void)__nv_atomic_fetch_sub(__VA_ARGS__)
#define __nv_atomic_and(...) (void)__nv_atomic_fetch_and(__VA_ARGS__)
#define __nv_atomic_or(...) (void)__nv_atomic_fetch_or(__VA_ARGS__)
#define __nv_atomic_xor(...) (void)__nv_atomic_fetch_xor(__VA_ARGS__)
#define __nv_atomic_min(...) (void)__nv_atomic_fetch_min(__VA_ARGS__)
#define __nv_atomic_max(...) (void)__nv_atomic_fetch_max(__VA_ARGS__)

/* Loads and stores with cache hints, for the types that nvcc has them for. */
#define FLOPMETER_WHOLE_ACCESS(T)                                                                  \
  typename std::enable_if<sizeof(T) == alignof(T) && sizeof(T) <= 16, T>::type

#define FLOPMETER_LOAD(hint)                                                                       \
  template <class T> __device__ FLOPMETER_WHOLE_ACCESS(T) __ld##hint(const T *from) {              \
    unsigned long long words[2];                                                                   \
    if (sizeof(T) == 16)                                                                           \
      asm volatile("ld.global." #hint ".v2.b64 {%0, %1}, [%2];"                                    \
                   : "=l"(words[0]), "=l"(words[1])                                                \
                   : "l"(from)                                                                     \
                   : "memory");                                                                    \
    FLOPMETER_BY_SIZE("ld.global." #hint, "%0, [%1];" : "=l"(words[0]) : "l"(from) : "memory")     \
    T value;                                                                                       \
    __builtin_memcpy(&value, words, sizeof value);                                                 \
    return value;                                                                                  \
  }

#define FLOPMETER_STORE(hint)                                                                      \
  template <class T> __device__ void __st##hint(T *to, FLOPMETER_WHOLE_ACCESS(T) value) {          \
    unsigned long long words[2] = {};                                                              \
    __builtin_memcpy(words, &value, sizeof value);                                                 \
    if (sizeof(T) == 16)                                                                           \
      asm volatile("st.global." #hint ".v2.b64 [%0], {%1, %2};"                                    \
                   :                                                                               \
                   : "l"(to), "l"(words[0]), "l"(words[1])                                         \
                   : "memory");                                                                    \
    FLOPMETER_BY_SIZE("st.global." #hint, "[%0], %1;" : : "l"(to), "l"(words[0]) : "memory")       \
  }

/* PTX lets a register be wider than the access. */
#define FLOPMETER_BY_SIZE(instruction, ...)                                                        \
  if (sizeof(T) == 8)                                                                              \
    asm volatile(instruction ".u64 " __VA_ARGS__);                                                 \
  if (sizeof(T) == 4)                                                                              \
    asm volatile(instruction ".u32 " __VA_ARGS__);                                                 \
  if (sizeof(T) == 2)                                                                              \
    asm volatile(instruction ".u16 " __VA_ARGS__);                                                 \
  if (sizeof(T) == 1)                                                                              \
    asm volatile(instruction ".u8 " __VA_ARGS__);

FLOPMETER_LOAD(ca)
FLOPMETER_LOAD(cg)
FLOPMETER_LOAD(cs)
FLOPMETER_LOAD(cv)
FLOPMETER_LOAD(lu)
FLOPMETER_STORE(cg)
FLOPMETER_STORE(cs)
FLOPMETER_STORE(wb)
FLOPMETER_STORE(wt)

#endif

/* The user's macros whose names the headers above might have used take effect here. */
#undef __FLOPMETER_LATER
#define __FLOPMETER_LATER(name, ...) __VA_ARGS__
