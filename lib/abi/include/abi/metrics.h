// Everything that flopmeter counts, as one table. Profiles store metrics by name, so rows may be
// added or moved; a name never changes its meaning. Sums such as flops_fp32 rely on their parts
// being adjacent.
#ifndef FLOPMETER_ABI_METRICS_H
#define FLOPMETER_ABI_METRICS_H

// clang-format off
#define FLOP_OPERATIONS(X, ...) \
  X(ADD, add, __VA_ARGS__) X(MUL, mul, __VA_ARGS__) X(FMA, fma, __VA_ARGS__) \
  X(DIV, div, __VA_ARGS__) X(REM, rem, __VA_ARGS__) X(RCP, rcp, __VA_ARGS__) \
  X(SQRT, sqrt, __VA_ARGS__) X(RSQRT, rsqrt, __VA_ARGS__) X(SIN, sin, __VA_ARGS__) \
  X(COS, cos, __VA_ARGS__) X(EX2, ex2, __VA_ARGS__) X(LG2, lg2, __VA_ARGS__) \
  X(TANH, tanh, __VA_ARGS__) X(ATOMIC, atomic, __VA_ARGS__)

#define FLOP_METRIC(OP, op, X, TYPE, type) X(TYPE##_##OP, "flops_" #type "_" #op)

#define METRICS(X) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP64, fp64) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP32, fp32) \
  FLOP_OPERATIONS(FLOP_METRIC, X, FP16, fp16) \
  FLOP_OPERATIONS(FLOP_METRIC, X, BF16, bf16) \
  X(TENSOR_FP64, "flops_tensor_fp64") \
  X(TENSOR_TF32, "flops_tensor_tf32") \
  X(TENSOR_FP16, "flops_tensor_fp16") \
  X(TENSOR_BF16, "flops_tensor_bf16") \
  X(TENSOR_FP8, "flops_tensor_fp8") \
  X(TENSOR_FP6, "flops_tensor_fp6") \
  X(TENSOR_FP4, "flops_tensor_fp4") \
  X(GLOBAL_LOAD, "global_load_bytes") \
  X(GLOBAL_STORE, "global_store_bytes") \
  X(GLOBAL_ATOMIC, "global_atomic_bytes") \
  X(SHARED_LOAD, "shared_load_bytes") \
  X(SHARED_STORE, "shared_store_bytes") \
  X(SHARED_ATOMIC, "shared_atomic_bytes") \
  X(LOCAL_LOAD, "local_load_bytes") \
  X(LOCAL_STORE, "local_store_bytes") \
  X(LOCAL_ATOMIC, "local_atomic_bytes") \
  X(CONSTANT_LOAD, "constant_load_bytes") \
  X(TEXTURE_FETCHES, "texture_fetches") \
  X(SURFACE_LOAD, "surface_load_bytes") \
  X(SURFACE_STORE, "surface_store_bytes") \
  X(UNSIZED_TRANSFERS, "unsized_transfers") \
  X(CONVERSIONS, "conversions") \
  X(BRANCHES, "branches") \
  X(INT_OPS, "int_ops") \
  X(SYSTEM_CALLS, "system_calls") \
  X(UNKNOWN_OPS, "unknown_ops") \
  X(MATH_CALLS, "math_calls") \
  /* Measured by --detail only. */ \
  X(LOAD_SECTORS, "global_load_sectors") \
  X(STORE_SECTORS, "global_store_sectors") \
  X(IDEAL_LOAD_SECTORS, "ideal_load_sectors") \
  X(IDEAL_STORE_SECTORS, "ideal_store_sectors") \
  X(FOOTPRINT, "footprint_bytes") \
  X(SHARED_PASSES, "ideal_shared_passes") \
  X(BANK_CONFLICTS, "bank_conflicts") \
  X(WARP_BRANCHES, "warp_branches") \
  X(DIVERGENT_BRANCHES, "divergent_branches") \
  X(WARP_OPERATIONS, "warp_operations") \
  X(LANE_OPERATIONS, "lane_operations") \
  X(UNTRACED_ACCESSES, "untraced_accesses") \
  /* Bookkeeping, not columns. */ \
  X(OPEN_CALLS, "open_calls") \
  X(BLOCK_RUNS, "block_runs")
// clang-format on

#define METRIC_ID(ID, name) METRIC_##ID,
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

static inline Metric flop_metric(Precision precision, FlopOperation operation) {
  return (Metric)(METRIC_FP64_ADD + precision * FLOP_OPERATION_COUNT + operation);
}

static inline int flops_per_lane(FlopOperation operation) { return operation == FLOP_FMA ? 2 : 1; }

static inline Metric byte_metric(Space space, AccessKind kind) {
  if (space == SPACE_CONSTANT) return METRIC_CONSTANT_LOAD;
  return (Metric)(METRIC_GLOBAL_LOAD + space * ACCESS_KIND_COUNT + kind);
}

// Whether --level source measures a metric. The others depend on what the optimiser does.
static inline int metric_is_source_level(Metric metric) {
  return metric <= METRIC_TENSOR_FP4 || (metric >= METRIC_INT_OPS && metric <= METRIC_MATH_CALLS) ||
         metric >= METRIC_OPEN_CALLS;
}

static inline int metric_is_detail(Metric metric) {
  return metric >= METRIC_LOAD_SECTORS && metric <= METRIC_UNTRACED_ACCESSES;
}

#endif
