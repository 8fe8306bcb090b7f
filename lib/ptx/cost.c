// The cost of every PTX instruction: one row for each opcode, and one rule for each kind of row.
// Warp-wide instructions are charged to each thread in equal shares, which are always whole.
#include "abi/hardware.h"
#include "matrix_cost.h"
#include <string.h>

enum {
  BFLOAT_ONE = 0x3f80,
  BFLOAT_MINUS_ZERO = 0x8000,
  BFLOAT_MAGNITUDE = 0x7fff,
  BFLOAT_ALL = 0xffff,
  IN_BOTH_HALVES = 0x10001
};

enum { NO_FLOP = FLOP_OPERATION_COUNT };

struct Opcode {
  const char *name;
  bool (*rule)(Costing *); // False if this form has no known cost.
  int argument;            // A FlopOperation, AccessKind or Metric, as the rule has it.
  unsigned int_ops;        // For each lane of an integer form.
};

static Precision precision_of(PtxType type) {

  if (type.bits == 64)
    return PRECISION_FP64;
  if (type.bits == 32)
    return PRECISION_FP32;
  return type.exponent_bits == HALF_EXPONENT_BITS ? PRECISION_FP16 : PRECISION_BF16;
}

static bool charge_flops(Costing *costing, PtxType type, FlopOperation operation, unsigned count) {
  add_cost(costing, flop_metric(precision_of(type), operation),
           (uint64_t)count * type.lanes * flops_per_lane(operation));
  return type.bits >= 16;
}

static bool costs_nothing(Costing *costing G_GNUC_UNUSED) {
  return true;
}

static bool unknowable(Costing *costing G_GNUC_UNUSED) {
  return false;
}

static bool counts_once(Costing *costing) {
  add_cost(costing, costing->opcode->argument, 1);
  return true;
}

// Whether an operand is a constant, or a register just loaded with one, that has `lane` in each
// lane.
static bool holds_bfloat(const Costing *costing, unsigned position, uint64_t lane, uint64_t mask) {
  enum { LOOK_BACK = 16 };

  const PtxStatement *first = (PtxStatement *)costing->program->statements->data;
  const PtxStatement *at = costing->statement;
  const PtxOperand *operand = ptx_operand(at, position);
  while (operand && operand->name && at > first && costing->statement - at < LOOK_BACK) {
    if ((--at)->kind == PTX_LABEL)
      return false;
    if (!ptx_result_count(at) || ptx_operand(at, 0)->symbol != operand->symbol)
      continue;
    if (!ptx_is(at, "mov") || at->guarded || at->operands->len != 2)
      return false;
    operand = ptx_operand(at, 1);
  }
  uint64_t lanes = ptx_type(costing->statement, 0).lanes == 2 ? IN_BOTH_HALVES : 1;
  return operand && !operand->name && (operand->value & mask * lanes) == lane * lanes;
}

// Before sm_90 the headers spell bfloat add, subtract and multiply as an fma with 1, -1 or -0.
static FlopOperation bfloat_fma_meaning(const Costing *costing) {
  if (holds_bfloat(costing, 1, BFLOAT_ONE, BFLOAT_MAGNITUDE) ||
      holds_bfloat(costing, 2, BFLOAT_ONE, BFLOAT_MAGNITUDE))
    return FLOP_ADD;
  return holds_bfloat(costing, 3, BFLOAT_MINUS_ZERO, BFLOAT_ALL) ? FLOP_MUL : FLOP_FMA;
}

static bool arithmetic(Costing *costing) {
  PtxType type = ptx_type(costing->statement, 0);
  int operation = costing->opcode->argument;
  if (type.kind == TYPE_FLOAT) {
    if (operation == FLOP_FMA && type.fraction_bits == BFLOAT_FRACTION_BITS)
      operation = (int)bfloat_fma_meaning(costing);
    return operation == NO_FLOP || charge_flops(costing, type, operation, 1);
  }
  if (type.kind != TYPE_PREDICATE)
    add_cost(costing, METRIC_INT_OPS, (uint64_t)costing->opcode->int_ops * type.lanes);
  return type.kind != TYPE_NONE && costing->opcode->int_ops > 0;
}

static bool conversion(Costing *costing) {
  PtxType to = ptx_type(costing->statement, 0);
  PtxType from = ptx_type(costing->statement, 1);
  // Rounding to a whole number keeps the type, and so converts nothing.
  bool same = !memcmp(&to, &from, sizeof to);
  if (!same && (to.kind == TYPE_FLOAT || from.kind == TYPE_FLOAT))
    add_cost(costing, METRIC_CONVERSIONS, to.lanes);
  return from.kind != TYPE_NONE;
}

static bool branch(Costing *costing) {
  // A guard makes this a decision, which every thread pays for, taken or not.
  if (costing->statement->guarded || ptx_is(costing->statement, "brx"))
    add_cost(costing, METRIC_BRANCHES, 1);
  return true;
}

static bool memory(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  Space space = ptx_space(statement, 0);
  if (ptx_has(statement, "bulk")) {
    return scale_cost(add_access_cost(costing, ACCESS_STORE, SPACE_SHARED, 1),
                      ptx_operand(statement, 1), SCALE_VALUE);
  }
  PtxType type = ptx_last_type(statement);
  unsigned count = ptx_count(statement, 'v');
  AccessKind access = costing->opcode->argument;
  if (ptx_is(statement, "multimem")) {
    access = ptx_has(statement, "st")    ? ACCESS_STORE
             : ptx_has(statement, "red") ? ACCESS_ATOMIC
                                         : ACCESS_LOAD;
  }
  if (space == SPACE_PARAMETER)
    return true;
  PtxCharge *bytes =
      add_access_cost(costing, access, space, (uint64_t)count * type.lanes * type.bits / 8);
  bytes->layout = LAYOUT_PER_THREAD;
  // It adds one value from each device, and only the host knows how many those are.
  if (ptx_has(statement, "ld_reduce") && type.kind == TYPE_FLOAT && ptx_has(statement, "add"))
    add_cost(costing, METRIC_UNKNOWN_OPS, 1);
  if (access == ACCESS_ATOMIC && type.kind == TYPE_FLOAT && ptx_has(statement, "add") &&
      !charge_flops(costing, type, FLOP_ATOMIC, count)) {
    return false;
  }
  return bytes->amount > 0 && bytes->address;
}

static bool surface(Costing *costing) {
  PtxType type = ptx_last_type(costing->statement);
  add_cost(costing, costing->opcode->argument,
           (uint64_t)ptx_count(costing->statement, 'v') * type.bits / 8);
  return type.kind != TYPE_NONE;
}

// An intrinsic always has a mask of destinations, and then a flag for whether to use it.
static bool is_multicast(const PtxStatement *statement) {
  const PtxOperand *flag = ptx_has(statement, "flagged") ? ptx_operand(statement, 5) : NULL;
  return ptx_has(statement, "multicast::cluster") || (flag && flag->value);
}

static bool bulk_copy(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  Space to = ptx_space(statement, 0);
  Space from = ptx_space(statement, 1);
  const PtxOperand *size = ptx_operand(statement, 2);
  bool reduces = ptx_has(statement, "reduce");
  if (from == SPACE_GENERIC)
    return false;
  scale_cost(add_access_cost(costing, ACCESS_LOAD, from, 1), size, SCALE_VALUE);
  PtxCharge *written = add_access_cost(costing, reduces ? ACCESS_ATOMIC : ACCESS_STORE, to, 1);
  scale_cost(written, size, SCALE_VALUE);
  if (is_multicast(statement) && !scale_cost(written, ptx_operand(statement, 4), SCALE_SET_BITS))
    return false;
  PtxType type = ptx_last_type(statement);
  if (reduces && type.kind == TYPE_FLOAT && ptx_has(statement, "add")) {
    return charge_flops(costing, type, FLOP_ATOMIC, WIDEST_ACCESS_BYTES * CHAR_BIT / type.bits) &&
           scale_cost(&costing->cost.charges[2], size, SCALE_SIXTEENTHS);
  }
  return size != NULL;
}

static bool is_predicate(const PtxOperand *operand) {
  const PtxSymbol *symbol = operand->symbol;
  return symbol && (operand->negated ||
                    (symbol->kind == SYMBOL_REGISTER && ptx_has(symbol->declaration, "pred")));
}

static bool copy(Costing *costing) {
  const PtxStatement *statement = costing->statement;
  static const char *const bookkeeping[] = {"commit_group", "wait_group", "wait_all", "mbarrier",
                                            "prefetch"};
  for (size_t i = 0; i < G_N_ELEMENTS(bookkeeping); i++)
    if (ptx_has(statement, bookkeeping[i]))
      return true;
  if (ptx_has(statement, "tensor"))
    return add_cost(costing, METRIC_UNSIZED_TRANSFERS, 1);
  if (ptx_has(statement, "bulk"))
    return bulk_copy(costing);

  const PtxOperand *size = ptx_operand(statement, 2);
  const PtxOperand *source_size = ptx_operand(statement, 3);
  if (!size || size->name)
    return false;
  if (ptx_has(statement, "L2::cache_hint") && !ptx_operand(statement, 4))
    source_size = NULL;
  add_access_cost(costing, ACCESS_STORE, SPACE_SHARED, size->value)->layout = LAYOUT_PER_THREAD;
  PtxCharge *load = add_access_cost(costing, ACCESS_LOAD, SPACE_GLOBAL, size->value);
  load->address = ptx_operand(statement, 1);
  load->layout = LAYOUT_PER_THREAD;
  if (!source_size)
    return true;
  if (is_predicate(source_size))
    return scale_cost(load, source_size, SCALE_UNLESS);
  load->amount = 1;
  return scale_cost(load, source_size, SCALE_VALUE);
}

#define FREE(name) {name, costs_nothing, 0, 0}
#define INTEGER(name, int_ops) {name, arithmetic, NO_FLOP, int_ops}

// clang-format off
static const Opcode opcodes[] = {
    {"add", arithmetic, FLOP_ADD, 1},   {"sub", arithmetic, FLOP_ADD, 1},
    {"mul", arithmetic, FLOP_MUL, 1},   {"mad", arithmetic, FLOP_FMA, 2},
    {"fma", arithmetic, FLOP_FMA, 0},   {"div", arithmetic, FLOP_DIV, 1},
    {"rem", arithmetic, FLOP_REM, 1},   {"rcp", arithmetic, FLOP_RCP, 0},
    {"sqrt", arithmetic, FLOP_SQRT, 0}, {"rsqrt", arithmetic, FLOP_RSQRT, 0},
    {"sin", arithmetic, FLOP_SIN, 0},   {"cos", arithmetic, FLOP_COS, 0},
    {"ex2", arithmetic, FLOP_EX2, 0},   {"lg2", arithmetic, FLOP_LG2, 0},
    {"tanh", arithmetic, FLOP_TANH, 0},

    INTEGER("abs", 1), INTEGER("addc", 1), INTEGER("and", 1), INTEGER("bfe", 1), INTEGER("bfi", 1),
    INTEGER("bfind", 1), INTEGER("bmsk", 1), INTEGER("brev", 1), INTEGER("clz", 1),
    INTEGER("cnot", 1), INTEGER("dp2a", 4), INTEGER("dp4a", 8), INTEGER("fns", 1),
    INTEGER("lop3", 1), INTEGER("mad24", 2), INTEGER("madc", 2), INTEGER("max", 1),
    INTEGER("min", 1), INTEGER("mul24", 1), INTEGER("neg", 1), INTEGER("not", 1), INTEGER("or", 1),
    INTEGER("popc", 1), INTEGER("prmt", 1), INTEGER("redux", 1), INTEGER("sad", 2),
    INTEGER("shf", 1), INTEGER("shl", 1), INTEGER("shr", 1), INTEGER("subc", 1),
    INTEGER("szext", 1), INTEGER("xor", 1),
    INTEGER("vabsdiff", 1), INTEGER("vadd", 1), INTEGER("vmad", 2), INTEGER("vmax", 1),
    INTEGER("vmin", 1), INTEGER("vshl", 1), INTEGER("vshr", 1), INTEGER("vsub", 1),
    INTEGER("vabsdiff2", 2), INTEGER("vadd2", 2), INTEGER("vavrg2", 2), INTEGER("vmax2", 2),
    INTEGER("vmin2", 2), INTEGER("vsub2", 2),
    INTEGER("vabsdiff4", 4), INTEGER("vadd4", 4), INTEGER("vavrg4", 4), INTEGER("vmax4", 4),
    INTEGER("vmin4", 4), INTEGER("vsub4", 4),
    {"cvt", conversion, 0, 0},

    {"ld", memory, ACCESS_LOAD, 0},     {"ldu", memory, ACCESS_LOAD, 0},
    {"st", memory, ACCESS_STORE, 0},    {"atom", memory, ACCESS_ATOMIC, 0},
    {"red", memory, ACCESS_ATOMIC, 0},  {"multimem", memory, 0, 0},
    {"cp", copy, 0, 0},
    {"tex", counts_once, METRIC_TEXTURE_FETCHES, 0}, {"tld4", counts_once, METRIC_TEXTURE_FETCHES, 0},
    {"suld", surface, METRIC_SURFACE_LOAD, 0},       {"sust", surface, METRIC_SURFACE_STORE, 0},
    {"sured", surface, METRIC_SURFACE_STORE, 0},

    {"mma", matrix_product, 0, 0}, {"wmma", warp_matrix, 0, 0}, {"wgmma", warpgroup_matrix, 0, 0},
    {"ldmatrix", matrix_transfer, 0, 0}, {"stmatrix", matrix_transfer, 0, 0},
    {"tcgen05", tensor_memory, 0, 0},

    {"bra", branch, 0, 0}, {"brx", branch, 0, 0}, {"call", unknowable, 0, 0},

    // Moves, comparisons and queries.
    FREE("copysign"), FREE("createpolicy"), FREE("cvta"), FREE("getctarank"), FREE("isspacep"),
    FREE("istypep"), FREE("mapa"), FREE("mov"), FREE("movmatrix"), FREE("selp"), FREE("set"),
    FREE("setp"), FREE("slct"), FREE("suq"), FREE("testp"), FREE("txq"), FREE("vset"),
    FREE("vset2"), FREE("vset4"),
    // Exchange and synchronisation.
    FREE("activemask"), FREE("bar"), FREE("barrier"), FREE("clusterlaunchcontrol"), FREE("elect"),
    FREE("fence"), FREE("griddepcontrol"), FREE("match"), FREE("mbarrier"), FREE("membar"),
    FREE("nanosleep"), FREE("shfl"), FREE("vote"),
    // Hints and housekeeping.
    FREE("alloca"), FREE("applypriority"), FREE("brkpt"), FREE("discard"), FREE("exit"),
    FREE("pmevent"), FREE("prefetch"), FREE("prefetchu"), FREE("ret"), FREE("setmaxnreg"),
    FREE("stackrestore"), FREE("stacksave"), FREE("tensormap"), FREE("trap"),
};
// clang-format on

static const Opcode *find_opcode(const PtxStatement *statement) {
  for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++)
    if (opcodes[i].name[0] == statement->words[0][0] && ptx_is(statement, opcodes[i].name))
      return &opcodes[i];
  return NULL;
}

bool ptx_is_system_call(const char *name) {
  return g_strv_contains((const char *[]){"vprintf", "malloc", "free", "__assertfail",
                                          "cudaGraphSetConditional", NULL},
                         name);
}

bool ptx_is_classified(const PtxStatement *statement) {
  return find_opcode(statement) != NULL;
}

PtxCost ptx_cost(const PtxProgram *program, const PtxStatement *statement) {
  Costing costing = {.program = program, .statement = statement, .opcode = find_opcode(statement)};
  if (statement->kind != PTX_INSTRUCTION || (costing.opcode && costing.opcode->rule(&costing)))
    return costing.cost;
  return (PtxCost){.count = 1, .charges = {{.metric = METRIC_UNKNOWN_OPS, .amount = 1}}};
}
