// Maths functions are known by their names: in libdevice, as LLVM's intrinsics, and in CUDA's
// headers for half and bfloat.
#include "units/maths.h"
#include <string.h>

// clang-format off
static const char *const names[] = {
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "cospi",
    "cyl_bessel_i0", "cyl_bessel_i1", "erf", "erfc", "erfcinv", "erfcx", "erfinv", "exp", "exp10",
    "exp2", "expm1", "fdim", "fmod", "frexp", "hypot", "ilogb", "j0", "j1", "jn", "ldexp", "lgamma",
    "llrint", "llround", "log", "log10", "log1p", "log2", "logb", "modf", "nextafter", "norm", "norm3d",
    "norm4d", "normcdf", "normcdfinv", "pow", "powi", "rcbrt", "remainder", "remquo", "rhypot",
    "rnorm", "rnorm3d", "rnorm4d", "round", "rsqrt", "scalbn", "sin", "sincos", "sincospi", "sinh",
    "sinpi", "sqrt", "tan", "tanh", "tanpi", "tgamma", "y0", "y1", "yn", NULL};
// clang-format on

static const char *after_prefix(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

// The entry of `names` that the first `length` characters are, or NULL.
static const char *listed_name(const char *text, size_t length) {
  for (const char *const *name = names; *name; name++)
    if (strlen(*name) == length && !strncmp(*name, text, length))
      return *name;
  return NULL;
}

// As in sin, sinf, sin.f32, or with a rounding mode as in fsqrt_rn and dsqrt_rz.
static const char *name_in_library(const char *stem) {
  size_t length = strcspn(stem, ".");
  const char *rounding = strstr(stem, "_r");
  if (rounding && strlen(rounding) == strlen("_rn"))
    return listed_name(stem + 1, rounding - stem - 1);
  const char *name = listed_name(stem, length);
  return name || !length || stem[length - 1] != 'f' ? name : listed_name(stem, length - 1);
}

// `stem` is what follows the h of hsin or __hadd.
static MathsFunction half_function(const char *stem, Precision precision, unsigned lanes) {
  static const struct {
    const char *name;
    FlopOperation operation;
  } operators[] = {{"add", FLOP_ADD}, {"sub", FLOP_ADD}, {"mul", FLOP_MUL},
                   {"fma", FLOP_FMA}, {"div", FLOP_DIV}, {"rcp", FLOP_RCP}};

  stem += *stem == '2';
  for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
    const char *rest = after_prefix(stem, operators[i].name);
    if (rest && strchr("2_", *rest)) {
      return (MathsFunction){.metric = flop_metric(precision, operators[i].operation),
                             .flops = lanes * flops_per_lane(operators[i].operation)};
    }
  }
  return (MathsFunction){.name = listed_name(stem, strcspn(stem, "_"))};
}

// A mangled name is _Z, an L if it is static, a length, the name, and the parameters' types.
static MathsFunction find_in_headers(const char *symbol) {
  static const struct {
    const char *mangled;
    Precision precision;
    unsigned lanes;
  } types[] = {{"6__half", PRECISION_FP16, 1},
               {"7__half2", PRECISION_FP16, 2},
               {"13__nv_bfloat16", PRECISION_BF16, 1},
               {"14__nv_bfloat162", PRECISION_BF16, 2}};

  const char *digits = after_prefix(symbol, "_Z");
  if (!digits)
    return (MathsFunction){0};
  char *start;
  size_t length = g_ascii_strtoull(digits + (*digits == 'L'), &start, 10);
  g_autofree char *name = g_strndup(start, strnlen(start, length));
  const char *stem = after_prefix(name + strspn(name, "_"), "h");
  for (size_t i = 0; stem && i < G_N_ELEMENTS(types); i++)
    if (g_str_has_prefix(start + strlen(name), types[i].mangled))
      return half_function(stem, types[i].precision, types[i].lanes);
  return (MathsFunction){0};
}

MathsFunction find_maths_function(LLVMValueRef function) {
  static const char *const prefixes[] = {"__nv_fast_", "__nv_", "llvm."};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    const char *stem = after_prefix(ir_name(function), prefixes[i]);
    if (stem)
      return (MathsFunction){.name = name_in_library(stem)};
  }
  return find_in_headers(ir_name(function));
}
