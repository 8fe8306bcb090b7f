// Everything that flopmeter counts, as one table. Profiles store metrics by name, so rows may be
// added or moved, and their order is only that of a report's columns. A name never changes its
// meaning.
#ifndef FLOPMETER_ABI_METRICS_H
#define FLOPMETER_ABI_METRICS_H

// A metric's traits.
enum {
  // The builds that measure it.
  AT_SOURCE_LEVEL = 1 << 0,
  AT_OPTIMISED_LEVEL = 1 << 1,
  AT_BOTH_LEVELS = AT_SOURCE_LEVEL | AT_OPTIMISED_LEVEL,
  WITH_DETAIL = 1 << 2,
  FROM_TRACING = 1 << 3, // It lacks the accesses that --detail cannot trace.

  // The sums that it is part of.
  IS_FP64 = 1 << 4,
  IS_FP32 = 1 << 5,
  IS_FP16 = 1 << 6,
  IS_BF16 = 1 << 7,
  IS_TENSOR = 1 << 8,
  IS_FLOPS = IS_FP64 | IS_FP32 | IS_FP16 | IS_BF16 | IS_TENSOR,
  IS_GLOBAL_BYTES = 1 << 9,
  IS_SHARED_BYTES = 1 << 10,
  IS_LOCAL_BYTES = 1 << 11,
  IS_CONSTANT_BYTES = 1 << 12,
  IS_BYTES = IS_GLOBAL_BYTES | IS_SHARED_BYTES | IS_LOCAL_BYTES | IS_CONSTANT_BYTES
};

// clang-format off
#define FLOP_OPERATIONS(X, ...) \
  X(ADD, add, __VA_ARGS__) X(MUL, mul, __VA_ARGS__) X(FMA, fma, __VA_ARGS__) \
  X(DIV, div, __VA_ARGS__) X(REM, rem, __VA_ARGS__) X(RCP, rcp, __VA_ARGS__) \
  X(SQRT, sqrt, __VA_ARGS__) X(RSQRT, rsqrt, __VA_ARGS__) X(SIN, sin, __VA_ARGS__) \
  X(COS, cos, __VA_ARGS__) X(EX2, ex2, __VA_ARGS__) X(LG2, lg2, __VA_ARGS__) \
  X(TANH, tanh, __VA_ARGS__) X(ATOMIC, atomic, __VA_ARGS__)

#define FLOP_METRIC(OP, op, X, TYPE, type) \
  X(TYPE##_##OP, "flops_" #type "_" #op, IS_##TYPE | AT_BOTH_LEVELS)

// X(ID, name, traits)
#define REPORTED_METRICS(X) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP64, fp64) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP32, fp32) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP16, fp16) \
  FLOP_OPERATIONS(FLOP_METRIC, X, BF16, bf16) \
  X(TENSOR_FP64, "flops_tensor_fp64", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_TF32, "flops_tensor_tf32", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_FP16, "flops_tensor_fp16", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_BF16, "flops_tensor_bf16", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_FP8, "flops_tensor_fp8", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_FP6, "flops_tensor_fp6", IS_TENSOR | AT_BOTH_LEVELS) \
  X(TENSOR_FP4, "flops_tensor_fp4", IS_TENSOR | AT_BOTH_LEVELS) \
  X(GLOBAL_LOAD, "global_load_bytes", IS_GLOBAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(GLOBAL_STORE, "global_store_bytes", IS_GLOBAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(GLOBAL_ATOMIC, "global_atomic_bytes", IS_GLOBAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(SHARED_LOAD, "shared_load_bytes", IS_SHARED_BYTES | AT_OPTIMISED_LEVEL) \
  X(SHARED_STORE, "shared_store_bytes", IS_SHARED_BYTES | AT_OPTIMISED_LEVEL) \
  X(SHARED_ATOMIC, "shared_atomic_bytes", IS_SHARED_BYTES | AT_OPTIMISED_LEVEL) \
  X(LOCAL_LOAD, "local_load_bytes", IS_LOCAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(LOCAL_STORE, "local_store_bytes", IS_LOCAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(LOCAL_ATOMIC, "local_atomic_bytes", IS_LOCAL_BYTES | AT_OPTIMISED_LEVEL) \
  X(CONSTANT_LOAD, "constant_load_bytes", IS_CONSTANT_BYTES | AT_OPTIMISED_LEVEL) \
  X(TEXTURE_FETCHES, "texture_fetches", AT_OPTIMISED_LEVEL) \
  X(SURFACE_LOAD, "surface_load_bytes", AT_OPTIMISED_LEVEL) \
  X(SURFACE_STORE, "surface_store_bytes", AT_OPTIMISED_LEVEL) \
  X(UNSIZED_TRANSFERS, "unsized_transfers", AT_OPTIMISED_LEVEL) \
  X(CONVERSIONS, "conversions", AT_OPTIMISED_LEVEL) \
  X(BRANCHES, "branches", AT_OPTIMISED_LEVEL) \
  X(INT_OPS, "int_ops", AT_BOTH_LEVELS) \
  X(SYSTEM_CALLS, "system_calls", AT_BOTH_LEVELS) \
  X(UNKNOWN_OPS, "unknown_ops", AT_BOTH_LEVELS) \
  X(MATH_CALLS, "math_calls", AT_SOURCE_LEVEL) \
  X(LOAD_SECTORS, "global_load_sectors", WITH_DETAIL | FROM_TRACING) \
  X(STORE_SECTORS, "global_store_sectors", WITH_DETAIL | FROM_TRACING) \
  X(IDEAL_LOAD_SECTORS, "ideal_load_sectors", WITH_DETAIL | FROM_TRACING) \
  X(IDEAL_STORE_SECTORS, "ideal_store_sectors", WITH_DETAIL | FROM_TRACING) \
  X(FOOTPRINT, "footprint_bytes", WITH_DETAIL | FROM_TRACING) \
  X(SHARED_PASSES, "ideal_shared_passes", WITH_DETAIL | FROM_TRACING) \
  X(BANK_CONFLICTS, "bank_conflicts", WITH_DETAIL | FROM_TRACING) \
  X(WARP_BRANCHES, "warp_branches", WITH_DETAIL) \
  X(DIVERGENT_BRANCHES, "divergent_branches", WITH_DETAIL) \
  X(WARP_OPERATIONS, "warp_operations", WITH_DETAIL) \
  X(LANE_OPERATIONS, "lane_operations", WITH_DETAIL) \
  X(UNTRACED_ACCESSES, "untraced_accesses", WITH_DETAIL)

#define BOOKKEEPING_METRICS(X) \
  X(OPEN_CALLS, "open_calls", AT_BOTH_LEVELS) \
  X(BLOCK_RUNS, "block_runs", AT_BOTH_LEVELS)
// clang-format on

#define METRICS(X) REPORTED_METRICS(X) BOOKKEEPING_METRICS(X)

#define METRIC_ID(ID, name, traits) METRIC_##ID,

typedef enum { METRICS(METRIC_ID) METRIC_COUNT } Metric;

#define FLOP_ID(OP, ...) FLOP_##OP,

typedef enum { FLOP_OPERATIONS(FLOP_ID, ) FLOP_OPERATION_COUNT } FlopOperation;

typedef enum { PRECISION_FP64, PRECISION_FP32, PRECISION_FP16, PRECISION_BF16 } Precision;

// SPACE_PARAMETER is not memory traffic; SPACE_GENERIC has yet to be resolved to another.
typedef enum {
  SPACE_GLOBAL,
  SPACE_SHARED,
  SPACE_LOCAL,
  SPACE_CONSTANT,
  SPACE_PARAMETER,
  SPACE_GENERIC
} Space;

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_KIND_COUNT } AccessKind;

// Whether a metric has any of these traits.
static inline int metric_has(Metric metric, unsigned traits) {
#define METRIC_TRAITS(ID, name, own) own,
  static const unsigned short traits_of[] = {METRICS(METRIC_TRAITS)};
  return (traits_of[metric] & traits) != 0;
}

static inline Metric flop_metric(Precision precision, FlopOperation operation) {
#define FLOP_CELL(OP, op, TYPE) [FLOP_##OP] = METRIC_##TYPE##_##OP,
  static const Metric metrics[][FLOP_OPERATION_COUNT] = {
      [PRECISION_FP64] = {FLOP_OPERATIONS(FLOP_CELL, FP64)},
      [PRECISION_FP32] = {FLOP_OPERATIONS(FLOP_CELL, FP32)},
      [PRECISION_FP16] = {FLOP_OPERATIONS(FLOP_CELL, FP16)},
      [PRECISION_BF16] = {FLOP_OPERATIONS(FLOP_CELL, BF16)}};
  return metrics[precision][operation];
}

static inline int flops_per_lane(FlopOperation operation) {
  return operation == FLOP_FMA ? 2 : 1;
}

// Not for SPACE_PARAMETER or SPACE_GENERIC.
static inline Metric byte_metric(Space space, AccessKind kind) {
  static const Metric metrics[][ACCESS_KIND_COUNT] = {
      [SPACE_GLOBAL] = {METRIC_GLOBAL_LOAD, METRIC_GLOBAL_STORE, METRIC_GLOBAL_ATOMIC},
      [SPACE_SHARED] = {METRIC_SHARED_LOAD, METRIC_SHARED_STORE, METRIC_SHARED_ATOMIC},
      [SPACE_LOCAL] = {METRIC_LOCAL_LOAD, METRIC_LOCAL_STORE, METRIC_LOCAL_ATOMIC},
      [SPACE_CONSTANT] = {METRIC_CONSTANT_LOAD, METRIC_CONSTANT_LOAD, METRIC_CONSTANT_LOAD}};
  return metrics[space][kind];
}

#endif
