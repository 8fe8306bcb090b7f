// A product of shape M x N x K costs 2 * M * N * K, shared equally by the threads that issue it.
#include "matrix_cost.h"
#include "abi/hardware.h"

static Metric tensor_metric(PtxType input) {
  if (input.kind != TYPE_FLOAT)
    return METRIC_INT_OPS;
  switch (1 + input.exponent_bits + input.fraction_bits) {
  case 64:
    return METRIC_TENSOR_FP64;
  case 16:
    return input.exponent_bits == HALF_EXPONENT_BITS ? METRIC_TENSOR_FP16 : METRIC_TENSOR_BF16;
  case 8:
    return METRIC_TENSOR_FP8;
  case 6:
    return METRIC_TENSOR_FP6;
  case 4:
    return METRIC_TENSOR_FP4;
  default:
    return METRIC_TENSOR_TF32;
  }
}

static bool charge_product(Costing *costing, unsigned threads) {
  const PtxStatement *statement = costing->statement;
  PtxShape shape = ptx_shape(statement);
  PtxType a = ptx_type(statement, 1);
  PtxType b = ptx_type(statement, 2);
  // A wmma on halves names only its accumulators. Mixed inputs go under the wider type.
  Metric metric = b.kind ? MIN(tensor_metric(a), tensor_metric(b)) : METRIC_TENSOR_FP16;
  // The warp's four quad-pairs each compute a product of this shape.
  unsigned products = shape.m == 8 && shape.k == 4 && metric == METRIC_TENSOR_FP16 ? 4 : 1;
  add_cost(costing, metric, 2ull * products * shape.m * shape.n * shape.k / threads);
  return a.kind && shape.k;
}

bool matrix_product(Costing *costing) {
  return charge_product(costing, WARP_SIZE);
}

bool warp_matrix(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  if (ptx_has(statement, "mma"))
    return matrix_product(costing);
  PtxShape shape = ptx_shape(statement);
  unsigned rows = ptx_has(statement, "b") ? shape.k : shape.m;
  unsigned columns = ptx_has(statement, "a") ? shape.k : shape.n;
  unsigned bits = ptx_last_type(statement).bits;
  PtxCharge *tile =
      add_access_cost(costing, ptx_has(statement, "load") ? ACCESS_LOAD : ACCESS_STORE,
                      ptx_space(statement, 0), (uint64_t)rows * columns * bits / 8 / WARP_SIZE);
  bool by_columns = ptx_has(statement, "col");
  tile->layout = LAYOUT_TILE;
  tile->tile = (PtxTile){by_columns ? columns : rows, by_columns ? rows : columns, bits,
                         ptx_operand(statement, 2)};
  // An intrinsic has its stride in one list with the values that it stores.
  if (ptx_has(statement, "stride") && statement->operands->len > 0)
    tile->tile.stride = AT(PtxOperand, statement->operands, statement->operands->len - 1);
  return tile->amount > 0 && tile->address;
}

bool warpgroup_matrix(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  if (!ptx_has(statement, "mma_async"))
    return true; // Fences, commits and waits.
  PtxShape shape = ptx_shape(statement);
  uint64_t bits = (uint64_t)shape.k * shape.n * ptx_type(statement, 2).bits;
  if (ptx_operands_at(statement, 1) == 1) { // A comes by descriptor too, not in registers.
    bits += (uint64_t)shape.m * shape.k * ptx_type(statement, 1).bits /
            (ptx_has(statement, "sp") || ptx_has(statement, "sp::ordered_metadata") ? 2 : 1);
  }
  add_access_cost(costing, ACCESS_LOAD, SPACE_SHARED, bits / 8 / WARPGROUP_SIZE);
  return charge_product(costing, WARPGROUP_SIZE);
}

bool matrix_transfer(Costing *costing) {
  PtxShape shape = ptx_shape(costing->statement);
  uint64_t bits = (uint64_t)ptx_count(costing->statement, 'x') * shape.m * shape.n *
                  ptx_type(costing->statement, 0).bits;
  AccessKind access = ptx_is(costing->statement, "ldmatrix") ? ACCESS_LOAD : ACCESS_STORE;
  add_access_cost(costing, access, SPACE_SHARED, bits / 8 / WARP_SIZE)->layout = LAYOUT_ROWS;
  return bits > 0;
}

// ---- tcgen05.mma, which one thread issues with its shape and types in a descriptor ----

enum { M_UNIT = 16, N_UNIT = 8, ROW_BYTES = 32 }; // K is as many elements as fill a row.

static const PtxField m_field = {24, 5};
static const PtxField n_field = {17, 6};
static const PtxField types_field = {7, 6}; // Three bits for A's type, then three for B's.
static const PtxField longer_k_field = {31, 1};

// Sets of type codes, and the values of types_field in which both A's and B's are in a set.
enum { CODES_FP16 = 0x01, CODES_FP6 = 0x18, CODES_FP4 = 0x20 };

static uint64_t both_among(unsigned codes) {
  uint64_t pairs = 0;
  for (unsigned b = 0; b < 8; b++)
    pairs |= codes >> b & 1 ? (uint64_t)codes << 8 * b : 0;
  return pairs;
}

// In the order of the intrinsics' numbers.
typedef enum { KIND_F16, KIND_TF32, KIND_F8F6F4, KIND_I8, KIND_FP4, KIND_UNKNOWN } ProductKind;

static bool is_intrinsic(const PtxStatement *statement) {
  return ptx_has(statement, "shared") || ptx_has(statement, "tensor");
}

static ProductKind kind_of(const PtxStatement *statement) {
  static const struct {
    const char *modifier;
    ProductKind kind;
  } kinds[] = {
      {"kind::f16", KIND_F16},         {"kind::tf32", KIND_TF32},    {"kind::f8f6f4", KIND_F8F6F4},
      {"kind::mxf8f6f4", KIND_F8F6F4}, {"mxf8f6f4", KIND_F8F6F4},    {"kind::i8", KIND_I8},
      {"kind::mxf4", KIND_FP4},        {"kind::mxf4nvf4", KIND_FP4}, {"mxf4", KIND_FP4},
      {"mxf4nvf4", KIND_FP4}};

  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (ptx_has(statement, kinds[i].modifier))
      return kinds[i].kind;
  // The other intrinsics have it as the first of their flags.
  unsigned flags = ptx_has(statement, "disable_output_lane") ? 2 : 3;
  const PtxOperand *flag = ptx_operand(statement, statement->operands->len - flags);
  return is_intrinsic(statement) && flag && !flag->name && flag->value < KIND_FP4
             ? (ProductKind)flag->value
             : KIND_UNKNOWN;
}

// `when` has the descriptor and a selector.
static void charge_described_flops(Costing *costing, Metric metric, unsigned k, PtxFactor when) {
  when.fields[0] = m_field;
  when.fields[1] = n_field;
  unsigned sparse = ptx_has(costing->statement, "sp") ? 2 : 1;
  scale_by_factor(add_cost(costing, metric, 2ull * M_UNIT * N_UNIT * k * sparse), when);
}

// A is in shared memory unless it is in tensor memory. A sparse one has only half of its elements.
static void charge_described_loads(Costing *costing, unsigned row_bytes, PtxFactor when) {
  const PtxStatement *statement = costing->statement;
  uint64_t sparse = ptx_has(statement, "sp") ? 2 : 1;
  when.fields[0] = n_field;
  scale_by_factor(add_access_cost(costing, ACCESS_LOAD, SPACE_SHARED, sparse * N_UNIT * row_bytes),
                  when);
  if (ptx_has(statement, "tensor") || ptx_operand(statement, 1)->address)
    return;
  when.fields[0] = m_field;
  scale_by_factor(add_access_cost(costing, ACCESS_LOAD, SPACE_SHARED, (uint64_t)M_UNIT * row_bytes),
                  when);
}

static PtxFactor selecting(PtxFactor factor, PtxField selector, uint64_t accepted) {
  factor.selector = selector;
  factor.accepted = accepted;
  return factor;
}

// Mixed inputs go under the wider type.
static void charge_small_floats(Costing *costing, PtxFactor always) {
  uint64_t fp4 = both_among(CODES_FP4);
  uint64_t narrower_than_fp8 = both_among(CODES_FP6 | CODES_FP4);
  charge_described_flops(costing, METRIC_TENSOR_FP8, ROW_BYTES,
                         selecting(always, types_field, ~narrower_than_fp8));
  charge_described_flops(costing, METRIC_TENSOR_FP6, ROW_BYTES,
                         selecting(always, types_field, narrower_than_fp8 & ~fp4));
  charge_described_flops(costing, METRIC_TENSOR_FP4, ROW_BYTES,
                         selecting(always, types_field, fp4));
}

static bool described_product(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  bool has_metadata_first = ptx_has(statement, "sp") && !is_intrinsic(statement);
  PtxFactor always = {ptx_operand(statement, has_metadata_first ? 4 : 3), SCALE_FIELDS,
                      .accepted = 1};
  ProductKind kind = kind_of(statement);
  if (!always.operand || !ptx_operand(statement, 1) || kind == KIND_UNKNOWN)
    return false;
  charge_described_loads(costing, ROW_BYTES, always);
  if (kind == KIND_F16) {
    uint64_t halves = both_among(CODES_FP16);
    charge_described_flops(costing, METRIC_TENSOR_FP16, ROW_BYTES / 2,
                           selecting(always, types_field, halves));
    charge_described_flops(costing, METRIC_TENSOR_BF16, ROW_BYTES / 2,
                           selecting(always, types_field, ~halves));
  } else if (kind == KIND_TF32) {
    charge_described_flops(costing, METRIC_TENSOR_TF32, ROW_BYTES / 4, always);
  } else if (kind == KIND_I8) {
    charge_described_flops(costing, METRIC_INT_OPS, ROW_BYTES, always);
  } else if (kind == KIND_F8F6F4) {
    charge_small_floats(costing, always); // Each element takes a byte.
  } else {
    PtxFactor longer = selecting(always, longer_k_field, 1 << 1); // K is 96, and not 64.
    charge_described_flops(costing, METRIC_TENSOR_FP4, ROW_BYTES * 2, always);
    charge_described_loads(costing, ROW_BYTES / 2, longer);
    charge_described_flops(costing, METRIC_TENSOR_FP4, ROW_BYTES, longer);
  }
  return true;
}

// A copy takes its shape from a descriptor. Tensor memory is not a counted space.
bool tensor_memory(Costing *costing) {
  if (ptx_has(costing->statement, "cp"))
    add_cost(costing, METRIC_UNSIZED_TRANSFERS, 1);
  return !ptx_has(costing->statement, "mma") || described_product(costing);
}
