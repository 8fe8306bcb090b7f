/* What nvcc gives CUDA files and clang does not. 'flopmeter c++' includes this in each of them. */
#if defined(__CUDA__) && !defined(FLOPMETER_NVCC_H)
#define FLOPMETER_NVCC_H
#pragma clang system_header

#include <math.h>
#include <type_traits>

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
  if (sizeof(T) == 8) asm volatile(instruction ".u64 " __VA_ARGS__);                               \
  if (sizeof(T) == 4) asm volatile(instruction ".u32 " __VA_ARGS__);                               \
  if (sizeof(T) == 2) asm volatile(instruction ".u16 " __VA_ARGS__);                               \
  if (sizeof(T) == 1) asm volatile(instruction ".u8 " __VA_ARGS__);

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
