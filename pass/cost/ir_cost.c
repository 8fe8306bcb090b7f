// What LLVM's own instructions and intrinsics cost. Anything not listed is an unknown operation.
#include "cost/ir_cost.h"
#include "cost/ptx_cost.h"
#include "units/calls.h"
#include "units/maths.h"
#include "units/parameters.h"
#include "units/table.h"
#include "units/units.h"
#include <string.h>

typedef enum { FREE, FLOP, INTEGER, CONVERT, COPY, FILL } IntrinsicClass;

// clang-format off
static const struct {
  const char *name; // After "llvm.", and before any further dot.
  IntrinsicClass class;
  FlopOperation operation;
} intrinsics[] = {
    {"fma", FLOP, FLOP_FMA}, {"fmuladd", FLOP, FLOP_FMA}, {"sqrt", FLOP, FLOP_SQRT},
    {"sin", FLOP, FLOP_SIN}, {"cos", FLOP, FLOP_COS}, {"exp2", FLOP, FLOP_EX2},
    {"log2", FLOP, FLOP_LG2}, {"tanh", FLOP, FLOP_TANH},
    {"memcpy", COPY}, {"memmove", COPY}, {"memset", FILL},
    {"convert", CONVERT}, {"fptosi", CONVERT}, {"fptoui", CONVERT}, {"fptrunc", CONVERT},
    {"llrint", CONVERT}, {"llround", CONVERT}, {"lrint", CONVERT}, {"lround", CONVERT},
    {"abs", INTEGER}, {"bitreverse", INTEGER}, {"bswap", INTEGER}, {"ctlz", INTEGER},
    {"ctpop", INTEGER}, {"cttz", INTEGER}, {"fshl", INTEGER}, {"fshr", INTEGER}, {"sadd", INTEGER},
    {"smax", INTEGER}, {"smin", INTEGER}, {"smul", INTEGER}, {"sshl", INTEGER}, {"ssub", INTEGER},
    {"uadd", INTEGER}, {"umax", INTEGER}, {"umin", INTEGER}, {"umul", INTEGER}, {"ushl", INTEGER},
    {"usub", INTEGER},
    {"arithmetic"}, {"canonicalize"}, {"ceil"}, {"copysign"}, {"fabs"}, {"floor"}, {"is"},
    {"maximum"}, {"maximumnum"}, {"maxnum"}, {"minimum"}, {"minimumnum"}, {"minnum"}, {"nearbyint"},
    {"rint"}, {"round"}, {"roundeven"}, {"scmp"}, {"trunc"}, {"ucmp"},
    {"annotation"}, {"assume"}, {"dbg"}, {"debugtrap"}, {"donothing"}, {"expect"}, {"fake"},
    {"invariant"}, {"launder"}, {"lifetime"}, {"objectsize"}, {"prefetch"}, {"ptr"}, {"ptrmask"},
    {"readcyclecounter"}, {"readsteadycounter"}, {"sideeffect"}, {"stackrestore"}, {"stacksave"},
    {"strip"}, {"trap"}, {"ubsantrap"}, {"va_copy"}, {"va_end"}, {"va_start"}, {"var"},
};

// clang-format on

static int64_t size_of(const Costing *costing, LLVMTypeRef type) {
  return (int64_t)LLVMStoreSizeOfType(costing->pass->ir.layout, type);
}

static void charge_unknown(Costing *costing) {
  LLVMValueRef callee = ir_callee(costing->instruction);
  char *text = LLVMPrintValueToString(costing->instruction);
  const char *operation = strstr(text, "= ") ? strstr(text, "= ") + 2 : text;
  g_autofree char *label = callee ? g_strdup(ir_name(callee))
                                  : g_strstrip(g_strndup(operation, strcspn(operation, "%,")));
  LLVMDisposeMessage(text);
  charge_named(costing, METRIC_UNKNOWN_OPS, label, NULL);
}

static void charge_flops(Costing *costing, LLVMTypeRef type, FlopOperation operation,
                         unsigned count) {
  Precision precision;
  switch (LLVMGetTypeKind(ir_lane_type(type))) {
  case LLVMDoubleTypeKind:
    precision = PRECISION_FP64;
    break;
  case LLVMFloatTypeKind:
    precision = PRECISION_FP32;
    break;
  case LLVMHalfTypeKind:
    precision = PRECISION_FP16;
    break;
  case LLVMBFloatTypeKind:
    precision = PRECISION_BF16;
    break;
  default:
    charge_unknown(costing);
    return;
  }
  charge(costing, flop_metric(precision, operation), (int64_t)count * flops_per_lane(operation),
         NULL);
}

// Logic on conditions is not arithmetic.
static void charge_integer(Costing *costing, LLVMTypeRef type, unsigned count) {
  if (ir_lane_type(type) != costing->pass->ir.i1)
    charge(costing, METRIC_INT_OPS, count, NULL);
}

// The vectoriser's horizontal operations: n lanes take n - 1 steps, and one more from a start
// value.
static void cost_reduction(Costing *costing, const char *operation) {
  LLVMValueRef call = costing->instruction;
  unsigned lanes = ir_lane_count(LLVMTypeOf(LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1)));
  bool adds = g_str_has_prefix(operation, "fadd.");
  if (adds || g_str_has_prefix(operation, "fmul.")) {
    LLVMValueRef start = LLVMGetOperand(call, 0);
    LLVMBool inexact;
    bool neutral = LLVMIsAConstantFP(start) && LLVMConstRealGetDouble(start, &inexact) == !adds;
    charge_flops(costing, LLVMTypeOf(call), adds ? FLOP_ADD : FLOP_MUL, lanes - neutral);
  } else if (operation[0] != 'f') {
    charge_integer(costing, LLVMTypeOf(call), lanes - 1);
  }
}

static void cost_intrinsic(Costing *costing) {
  LLVMValueRef call = costing->instruction;
  const char *name = ir_name(ir_callee(call));
  if (!g_str_has_prefix(name, "llvm.") || g_str_has_prefix(name, "llvm.experimental.noalias."))
    return;
  name += strlen("llvm.");
  if (g_str_has_prefix(name, "vector.reduce.")) {
    cost_reduction(costing, name + strlen("vector.reduce."));
    return;
  }
  size_t length = strcspn(name, ".");
  size_t row = 0;
  while (row < G_N_ELEMENTS(intrinsics) &&
         (strncmp(intrinsics[row].name, name, length) != 0 || intrinsics[row].name[length])) {
    row++;
  }
  if (row == G_N_ELEMENTS(intrinsics)) {
    charge_unknown(costing);
    return;
  }
  if (intrinsics[row].class == FREE)
    return;
  LLVMValueRef first = LLVMGetOperand(call, 0);
  LLVMTypeRef type = LLVMTypeOf(first);
  switch (intrinsics[row].class) {
  case FLOP:
    charge_flops(costing, type, intrinsics[row].operation, ir_lane_count(type));
    break;
  case INTEGER:
    charge_integer(costing, type, ir_lane_count(type));
    break;
  case CONVERT:
    charge(costing, METRIC_CONVERSIONS, ir_lane_count(type), NULL);
    break;
  case COPY:
    charge_access(costing, ACCESS_LOAD, LLVMGetOperand(call, 1), 1, LLVMGetOperand(call, 2));
    G_GNUC_FALLTHROUGH;
  default:
    charge_access(costing, ACCESS_STORE, first, 1, LLVMGetOperand(call, 2));
  }
}

// The backend reads each structure that is passed by value, and puts variable arguments in local
// memory.
static void cost_arguments(Costing *costing) {
  LLVMValueRef call = costing->instruction;
  unsigned fixed = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    LLVMTypeRef structure = by_value_argument_type(call, i);
    if (structure)
      charge_access(costing, ACCESS_LOAD, argument, size_of(costing, structure), NULL);
    if (i >= fixed) {
      charge(costing, METRIC_LOCAL_STORE,
             size_of(costing, structure ? structure : LLVMTypeOf(argument)), NULL);
    }
  }
}

static void cost_maths(Costing *costing) {
  MathsFunction maths = find_maths_function(ir_callee(costing->instruction));
  if (maths.name)
    charge_named(costing, METRIC_MATH_CALLS, maths.name, NULL);
  else
    charge(costing, maths.metric, maths.flops, NULL);
}

static void cost_call(Costing *costing) {
  LLVMValueRef call = costing->instruction;
  // Each indirect callee takes one back as it starts, so what remains went to code without
  // counters.
  if (calls_indirect_callee(costing->pass, costing->unit, call))
    charge(costing, METRIC_OPEN_CALLS, 1, NULL);
  switch (call_kind(costing->pass, call)) {
  case CALL_PTX:
    cost_ptx(costing);
    break;
  case CALL_INTRINSIC:
    cost_intrinsic(costing);
    break;
  case CALL_SYSTEM:
    charge_named(costing, METRIC_SYSTEM_CALLS, ir_name(ir_callee(call)), NULL);
    break;
  case CALL_MATH:
    cost_maths(costing);
    break;
  case CALL_DIRECT:
  case CALL_OPEN:
    cost_arguments(costing);
    break;
  default:
    break;
  }
}

static bool is_one(LLVMValueRef value) {
  LLVMBool inexact;
  return LLVMIsAConstantFP(value) && ABS(LLVMConstRealGetDouble(value, &inexact)) == 1;
}

static void cost_memory(Costing *costing, AccessKind kind, unsigned address_operand,
                        LLVMValueRef value) {
  charge_access(costing, kind, LLVMGetOperand(costing->instruction, address_operand),
                size_of(costing, LLVMTypeOf(value)), NULL);
}

// Registers cannot be indexed at run time, so a vector that fills several goes through local
// memory.
static void cost_vector_element(Costing *costing, bool inserts) {
  enum { REGISTER_BYTES = 4 };

  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(costing->instruction, 0));
  int64_t whole = size_of(costing, type);
  int64_t element = size_of(costing, ir_lane_type(type));
  if (LLVMIsAConstant(LLVMGetOperand(costing->instruction, inserts ? 2 : 1)) ||
      whole <= REGISTER_BYTES) {
    return;
  }
  charge(costing, METRIC_LOCAL_STORE, inserts ? whole + element : whole, NULL);
  charge(costing, METRIC_LOCAL_LOAD, inserts ? whole : element, NULL);
}

void cost_entry(Costing *costing) {
  LLVMValueRef function = costing->member->function;
  for (unsigned i = 0; !ir_is_kernel(function) && i < LLVMCountParams(function); i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    if (is_copied_by_callee(costing->pass, parameter)) {
      charge(costing, METRIC_LOCAL_STORE, size_of(costing, by_value_parameter_type(parameter)),
             NULL);
    }
  }
}

// Only statements cost anything, whatever instructions they have become.
static void cost_lifted(Costing *costing) {
  if (!lifted_statement(costing->pass->lifted, costing->instruction))
    return;
  if (ir_calls_function(costing->instruction))
    cost_call(costing);
  else
    cost_ptx(costing);
}

void cost_instruction(Costing *costing) {
  if (costing->pass->lifted) {
    cost_lifted(costing);
    return;
  }
  LLVMValueRef instruction = costing->instruction;
  LLVMTypeRef type = LLVMTypeOf(instruction);
  unsigned lanes = ir_lane_count(type);
  switch (ir_opcode(instruction)) {
  case LLVMFAdd:
  case LLVMFSub:
    charge_flops(costing, type, FLOP_ADD, lanes);
    break;
  case LLVMFMul:
    charge_flops(costing, type, FLOP_MUL, lanes);
    break;
  case LLVMFDiv:
    charge_flops(costing, type, is_one(LLVMGetOperand(instruction, 0)) ? FLOP_RCP : FLOP_DIV,
                 lanes);
    break;
  case LLVMFRem:
    charge_flops(costing, type, FLOP_REM, lanes);
    break;
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMAnd:
  case LLVMOr:
  case LLVMXor:
    charge_integer(costing, type, lanes);
    break;
  case LLVMFPToUI:
  case LLVMFPToSI:
  case LLVMUIToFP:
  case LLVMSIToFP:
  case LLVMFPTrunc:
  case LLVMFPExt:
    charge(costing, METRIC_CONVERSIONS, lanes, NULL);
    break;
  case LLVMBr:
  case LLVMSwitch:
    charge(costing, METRIC_BRANCHES, LLVMGetNumSuccessors(instruction) > 1, NULL);
    break;
  case LLVMLoad:
    cost_memory(costing, ACCESS_LOAD, 0, instruction);
    break;
  case LLVMStore:
    cost_memory(costing, ACCESS_STORE, 1, LLVMGetOperand(instruction, 0));
    break;
  case LLVMAtomicRMW:
    if (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd ||
        LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFSub) {
      charge_flops(costing, type, FLOP_ATOMIC, lanes);
    }
    G_GNUC_FALLTHROUGH;
  case LLVMAtomicCmpXchg:
    cost_memory(costing, ACCESS_ATOMIC, 0, LLVMGetOperand(instruction, 1));
    break;
  case LLVMCall:
    cost_call(costing);
    break;
  case LLVMExtractElement:
    cost_vector_element(costing, false);
    break;
  case LLVMInsertElement:
    cost_vector_element(costing, true);
    break;
  case LLVMRet:
  case LLVMUnreachable:
  case LLVMFNeg:
  case LLVMAlloca:
  case LLVMGetElementPtr:
  case LLVMICmp:
  case LLVMFCmp:
  case LLVMPHI:
  case LLVMSelect:
  case LLVMFreeze:
  case LLVMFence:
  case LLVMShuffleVector:
  case LLVMExtractValue:
  case LLVMInsertValue:
    break;
  default:
    if (!LLVMIsACastInst(instruction))
      charge_unknown(costing);
  }
}
