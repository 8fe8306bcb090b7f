// Rewrites what a CPU would do differently from a GPU, or could not do at all.
#include "engine/jit/translate.h"
#include "graph/graph.h"
#include <string.h>

// For a load or an atomic, by which a thread may be waiting.
static void watch_poll(Translation *translation, LLVMValueRef instruction) {
  const Ir *ir = &translation->ir;
  build_spin(translation);
  LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(instruction));
  LLVMValueRef value = instruction;
  if (LLVMIsAAtomicCmpXchgInst(instruction))
    value = LLVMBuildExtractValue(ir->builder, value, 0, "");
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
  bool is_scalar =
      kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind;
  build_polled(ir, to_word(ir, LLVMGetOperand(instruction, 0)),
               is_scalar ? to_word(ir, value) : ir_i64(ir, 0));
}

static bool is_shared_variable(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == ADDRESS_SHARED;
}

static uint32_t shared_offset(Translation *translation, LLVMValueRef variable) {
  if (LLVMIsDeclaration(variable))
    return 0;
  uint32_t offset =
      GPOINTER_TO_UINT(g_hash_table_lookup(translation->shared_offsets, ir_name(variable)));
  if (offset)
    return offset;
  uint32_t alignment = MAX(LLVMGetAlignment(variable), 4);
  offset = (translation->shared_end + alignment - 1) / alignment * alignment;
  translation->shared_end =
      MIN(offset + LLVMABISizeOfType(translation->ir.layout, LLVMGlobalGetValueType(variable)),
          UINT32_MAX / 2);
  g_hash_table_insert(translation->shared_offsets, g_strdup(ir_name(variable)),
                      GUINT_TO_POINTER(offset));
  return offset;
}

// A constant that mentions a shared variable is rebuilt as instructions, since each block has its
// own copy. Other values come back as they are.
static LLVMValueRef relocate_shared(Translation *translation, LLVMValueRef value) {
  const Ir *ir = &translation->ir;
  if (is_shared_variable(value)) {
    LLVMValueRef base = LLVMBuildIntToPtr(
        ir->builder, ir_call(ir, "cpu_shared_base", ir->i64, VALUES(build_self(ir))),
        LLVMTypeOf(value), "");
    return LLVMBuildGEP2(ir->builder, ir->i8, base,
                         VALUES(ir_i64(ir, shared_offset(translation, value))), "");
  }
  bool is_vector = LLVMIsAConstantVector(value),
       is_aggregate = is_vector || LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value);
  if (!is_aggregate && !LLVMIsAConstantExpr(value))
    return value;
  unsigned count = LLVMGetNumOperands(value);
  g_autofree LLVMValueRef *parts = g_new0(LLVMValueRef, count + 1);
  bool changed = false;
  for (unsigned i = 0; i < count; i++) {
    parts[i] = relocate_shared(translation, LLVMGetOperand(value, i));
    changed |= parts[i] != LLVMGetOperand(value, i);
  }
  if (!changed)
    return value;
  if (is_aggregate) {
    for (unsigned i = 0; i < count; i++) {
      value =
          is_vector
              ? LLVMBuildInsertElement(ir->builder, i ? value : LLVMGetPoison(LLVMTypeOf(value)),
                                       parts[i], ir_i32(ir, i), "")
              : LLVMBuildInsertValue(ir->builder, i ? value : LLVMGetPoison(LLVMTypeOf(value)),
                                     parts[i], i, "");
    }
    return value;
  }
  if (ir_opcode(value) == LLVMGetElementPtr) {
    return LLVMBuildGEP2(ir->builder, LLVMGetGEPSourceElementType(value), parts[0], parts + 1,
                         count - 1, "");
  }
  return count == 1 ? LLVMBuildCast(ir->builder, ir_opcode(value), parts[0], LLVMTypeOf(value), "")
                    : LLVMBuildBinOp(ir->builder, ir_opcode(value), parts[0], parts[1], "");
}

static void relocate_operands(Translation *translation, LLVMValueRef function) {
  g_autoptr(GHashTable) relocated = g_hash_table_new(NULL, NULL);
  LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
  LLVMPositionBuilderBefore(translation->ir.builder, start);
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!LLVMIsAConstant(operand) || LLVMIsAConstantInt(operand))
          continue;
        if (!g_hash_table_contains(relocated, operand))
          g_hash_table_insert(relocated, operand, relocate_shared(translation, operand));
        LLVMSetOperand(instruction, i, g_hash_table_lookup(relocated, operand));
      }
    }
  }
}

// A GPU's division never traps.
static void guard_divisor(const Ir *ir, LLVMValueRef division, bool is_signed) {
  LLVMBuilderRef builder = ir->builder;
  LLVMValueRef dividend = LLVMGetOperand(division, 0);
  LLVMValueRef divisor = LLVMGetOperand(division, 1);
  LLVMValueRef ones = LLVMConstAllOnes(LLVMTypeOf(divisor));
  LLVMValueRef traps = LLVMBuildIsNull(builder, divisor, "");
  if (is_signed && !LLVMIsAConstant(divisor)) {
    LLVMValueRef is_least =
        LLVMBuildICmp(builder, LLVMIntEQ, dividend, LLVMBuildNeg(builder, dividend, ""), "");
    traps = LLVMBuildOr(
        builder, traps,
        LLVMBuildAnd(builder, is_least, LLVMBuildICmp(builder, LLVMIntEQ, divisor, ones, ""), ""),
        "");
  }
  LLVMSetOperand(division, 1, LLVMBuildSelect(builder, traps, LLVMConstNeg(ones), divisor, ""));
}

// A GPU's conversions saturate.
static void saturate_conversion(const Ir *ir, LLVMValueRef conversion, const char *intrinsic) {
  LLVMValueRef real = LLVMGetOperand(conversion, 0);
  LLVMValueRef function =
      LLVMGetIntrinsicDeclaration(ir->module, LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic)),
                                  (LLVMTypeRef[]){LLVMTypeOf(conversion), LLVMTypeOf(real)}, 2);
  replace_instruction(conversion, LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(function),
                                                 function, VALUES(real), ""));
}

static void retarget_call(Translation *translation, LLVMValueRef call) {
  const Ir *ir = &translation->ir;
  if (!LLVMIsAIntrinsicInst(call))
    ir_remove_attribute(call, "memory");
  if (is_ptx_call(call)) {
    lower_ptx(translation, call);
  } else if (ir_calls(call, "llvm.trap") || ir_calls(call, "llvm.debugtrap") ||
             ir_calls(call, "llvm.ubsantrap")) {
    ir_call(ir, "cpu_trap", ir->nothing, NULL, 0);
    LLVMInstructionEraseFromParent(call);
  } else if (!ir_callee(call) || (LLVMIsDeclaration(ir_callee(call)) &&
                                  LLVMGetVisibility(ir_callee(call)) == LLVMProtectedVisibility)) {
    translation->needs_fibers = true; // Whatever it reaches was translated separately.
  }
}

static void retarget_instruction(Translation *translation, LLVMValueRef instruction) {
  const Ir *ir = &translation->ir;
  LLVMOpcode opcode = ir_opcode(instruction);
  LLVMPositionBuilderBefore(ir->builder, instruction);
  switch (opcode) {
  case LLVMCall:
    retarget_call(translation, instruction);
    break;
  case LLVMUDiv:
  case LLVMURem:
  case LLVMSDiv:
  case LLVMSRem:
    guard_divisor(ir, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
    break;
  case LLVMFPToSI:
    saturate_conversion(ir, instruction, "llvm.fptosi.sat");
    break;
  case LLVMFPToUI:
    saturate_conversion(ir, instruction, "llvm.fptoui.sat");
    break;
  case LLVMFence:
    LLVMSetAtomicSingleThread(instruction, false);
    break;
  case LLVMLoad:
    if (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
      watch_poll(translation, instruction);
    break;
  case LLVMStore:
    if (LLVMGetVolatile(instruction))
      build_spin(translation);
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    LLVMSetAtomicSingleThread(instruction, false);
    if (LLVMGetFirstUse(instruction))
      watch_poll(translation, instruction);
    break;
  default:
    break;
  }
}

// Sites rise through the function, with each loop's below those of the code after it.
static GPtrArray *instructions_in_order(LLVMValueRef function) {
  g_auto(Graph) graph = graph_new();
  g_autoptr(GHashTable) vertices = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  g_ptr_array_add(blocks, NULL);
  FOR_EACH_BLOCK (block, function) {
    g_hash_table_insert(vertices, block, GUINT_TO_POINTER(graph_add_vertex(&graph)));
    g_ptr_array_add(blocks, block);
  }
  graph_add_edge(&graph, OUTSIDE, 1);
  for (unsigned from = 1; from < blocks->len; from++) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks->pdata[from]);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
      graph_add_edge(
          &graph, from,
          GPOINTER_TO_UINT(g_hash_table_lookup(vertices, LLVMGetSuccessor(terminator, i))));
    }
  }
  graph_analyse(&graph);
  for (unsigned vertex = 1; vertex < blocks->len; vertex++)
    if (graph.vertices[vertex].rank == 0)
      g_array_append_val(graph.order, vertex);

  GPtrArray *instructions = g_ptr_array_new();
  FOR_EACH (unsigned, vertex, graph.order) {
    if (*vertex != OUTSIDE) {
      FOR_EACH_INSTRUCTION (instruction, blocks->pdata[*vertex]) {
        g_ptr_array_add(instructions, instruction);
      }
    }
  }
  return instructions;
}

void retarget(Translation *translation) {
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  FOR_EACH_FUNCTION (function, translation->ir.module) {
    if (!LLVMIsDeclaration(function))
      g_ptr_array_add(functions, function);
  }
  for (unsigned i = 0; i < functions->len; i++) {
    // What a GPU has in special registers is in memory here.
    ir_remove_attribute(functions->pdata[i], "memory");
    settle_fusion(&translation->ir, functions->pdata[i]);
    relocate_operands(translation, functions->pdata[i]);
    g_autoptr(GPtrArray) instructions = instructions_in_order(functions->pdata[i]);
    for (unsigned j = 0; j < instructions->len; j++) {
      translation->site++;
      retarget_instruction(translation, instructions->pdata[j]);
    }
  }
}
