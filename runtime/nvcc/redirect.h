/* 'flopmeter nvcc' has the host compiler read this before each file. Calls that the runtime must see
 * then go to libflopmeter-nvcc.a, which passes them on. nvcc's own tools are not to hear of it. */
#if !defined(FLOPMETER_NVCC_REDIRECT_H) && !defined(__CUDACC__)
#define FLOPMETER_NVCC_REDIRECT_H

#include "hooked_calls.h"

/* Clang would warn that it does not rename the templates that have the same names. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpragmas"
#endif

#define FLOPMETER_PRAGMA(text) _Pragma(#text)
#define FLOPMETER_REDIRECT(name) FLOPMETER_PRAGMA(redefine_extname name flopmeter_hooked_##name)
#define FLOPMETER_REDIRECT_ROW(name, kind, subject, detail) FLOPMETER_REDIRECT(name)

FLOPMETER_HOOKED_CALLS(FLOPMETER_REDIRECT_ROW)
FLOPMETER_STREAM_CALLS(FLOPMETER_REDIRECT)
FLOPMETER_REDIRECT(__cudaRegisterFunction)
FLOPMETER_REDIRECT(flopmeter_region_begin)

#endif
