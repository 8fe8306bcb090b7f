// PTX for the few kinds of instruction that the pass adds. ptxas does all the optimising. A constant
// expression is written anew before each use.
#include "splice/splicer.h"
#include <string.h>

static void write_operation(Splicer *splicer, LLVMValueRef value, const char *result);

const char *result_register(Splicer *splicer, LLVMValueRef value) {
  return named_register(splicer, value, bits_of(splicer, value));
}

static const char *symbol_text(Splicer *splicer, LLVMValueRef symbol) {
  const char *name = ir_name(symbol);
  if (name[0] == SCOPE_MARK)
    return make_text(splicer, "%.*s", (int)(strchr(name + 1, SCOPE_MARK) - name - 1), name + 1);
  g_autofree char *spelled = ir_name_in_ptx(symbol);
  return make_text(splicer, "%s", spelled);
}

static const char *literal_text(Splicer *splicer, LLVMValueRef constant) {
  bool is_number = LLVMIsAConstantInt(constant) && bits_of(splicer, constant) <= 64;
  return make_text(splicer, "0x%llx", is_number ? LLVMConstIntGetZExtValue(constant) : 0);
}

static const char *register_text(Splicer *splicer, LLVMValueRef value) {
  bool is_symbol = LLVMIsAGlobalValue(value) || LLVMIsAAllocaInst(value);
  if (!is_symbol && !LLVMIsAConstant(value))
    return result_register(splicer, value);
  unsigned bits = bits_of(splicer, value);
  const char *result = new_register(splicer, bits);
  if (is_symbol)
    write_line(splicer, "mov.u64 %s, %s;", result, symbol_text(splicer, value));
  else if (LLVMIsAConstantExpr(value))
    write_operation(splicer, value, result);
  else
    write_move(splicer, bits == 8 ? 16 : bits, result, literal_text(splicer, value));
  return result;
}

const char *operand_text(Splicer *splicer, LLVMValueRef value) {
  bool is_literal = LLVMIsAConstantInt(value) && bits_of(splicer, value) > 8;
  return is_literal ? literal_text(splicer, value) : register_text(splicer, value);
}

static const char *input(Splicer *splicer, LLVMValueRef user, unsigned index) {
  return operand_text(splicer, LLVMGetOperand(user, index));
}

static const PtxStatement *declaration_of(const Splicer *splicer, LLVMValueRef argument) {
  const PtxSignature *signature = splicer->source->header->signature;
  unsigned hidden = LLVMCountParams(LLVMGetParamParent(argument)) - signature->parameters->len;
  unsigned index = ir_parameter_index(argument);
  return index < hidden ? AT(PtxStatement, signature->results, 0)
                        : AT(PtxStatement, signature->parameters, index - hidden);
}

void write_argument(Splicer *splicer, LLVMValueRef argument) {
  const PtxStatement *declaration = declaration_of(splicer, argument);
  const PtxOperand *declared = ptx_operand(declaration, 0);
  const char *result = result_register(splicer, argument);
  unsigned bits = bits_of(splicer, argument);
  if (declared->is_array || ptx_declares(declaration, "reg"))
    write_move(splicer, bits, result, declared->name);
  else
    write_line(splicer, "ld.param.b%u %s, [%s];", bits, result, declared->name);
}

static int64_t constant_offset(const Splicer *splicer, LLVMValueRef address) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  uint64_t offset = 0;
  for (int i = 1; i < LLVMGetNumOperands(address); i++) {
    if (i > 1)
      type = LLVMGetElementType(type);
    offset += LLVMConstIntGetSExtValue(LLVMGetOperand(address, i)) *
              LLVMABISizeOfType(splicer->layout, type);
  }
  return (int64_t)offset;
}

// The pass copies no loads but those of a kernel's parameters.
static void write_load(Splicer *splicer, LLVMValueRef load, const char *result) {
  LLVMValueRef address = LLVMGetOperand(load, 0);
  int64_t offset = LLVMIsAGetElementPtrInst(address) ? constant_offset(splicer, address) : 0;
  if (LLVMIsAGetElementPtrInst(address))
    address = LLVMGetOperand(address, 0);
  g_assert(LLVMIsAArgument(address));
  write_line(splicer, "ld.param.b%u %s, [%s+%" G_GINT64_FORMAT "];", bits_of(splicer, load), result,
             ptx_operand(declaration_of(splicer, address), 0)->name, offset);
}

static void write_space_cast(Splicer *splicer, LLVMValueRef cast, const char *result) {
  static const char *const names[] = {[ADDRESS_GLOBAL] = "global",
                                      [ADDRESS_SHARED] = "shared",
                                      [ADDRESS_CONSTANT] = "const",
                                      [ADDRESS_LOCAL] = "local"};
  unsigned from = LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(cast, 0)));
  g_assert(from < G_N_ELEMENTS(names) && names[from]);
  write_line(splicer, "cvta.%s.u64 %s, %s;", names[from], result, input(splicer, cast, 0));
}

static void write_cast(Splicer *splicer, LLVMValueRef cast, const char *result) {
  LLVMValueRef source = LLVMGetOperand(cast, 0);
  const char *from = register_text(splicer, source);
  unsigned from_bits = bits_of(splicer, source);
  unsigned bits = MAX(bits_of(splicer, cast), 16);
  char sign = ir_opcode(cast) == LLVMSExt ? 's' : 'u';
  if (ir_opcode(cast) == LLVMFPExt)
    write_line(splicer, "cvt.f64.f32 %s, %s;", result, from);
  else if (from_bits == bits_of(splicer, cast))
    write_move(splicer, from_bits, result, from);
  else if (from_bits == 1)
    write_line(splicer, "selp.b%u %s, %d, 0, %s;", bits, result, sign == 's' ? -1 : 1, from);
  else
    write_line(splicer, "cvt.%c%u.%c%u %s, %s;", sign, bits, sign, from_bits, result, from);
}

// `opcode` ends in the letter of its type.
static void write_binary(Splicer *splicer, const char *opcode, LLVMValueRef value,
                         const char *result) {
  unsigned bits = bits_of(splicer, LLVMGetOperand(value, 0));
  const char *left = input(splicer, value, 0);
  const char *right = input(splicer, value, 1);
  if (bits == 1)
    write_line(splicer, "%.*spred %s, %s, %s;", (int)strlen(opcode) - 1, opcode, result, left,
               right);
  else
    write_line(splicer, "%s%u %s, %s, %s;", opcode, bits, result, left, right);
}

static void write_intrinsic(Splicer *splicer, LLVMValueRef call, const char *result) {
  static const char special[] = "llvm.nvvm.read.ptx.sreg.";
  static const char space_test[] = "llvm.nvvm.isspacep.";
  const char *name = ir_name(ir_callee(call));
  if (g_str_has_prefix(name, special)) {
    write_line(splicer, "mov.u32 %s, %%%s;", result, name + strlen(special));
  } else if (g_str_has_prefix(name, space_test)) {
    const char *space =
        g_str_has_suffix(name, ".cluster") ? "shared::cluster" : name + strlen(space_test);
    write_line(splicer, "isspacep.%s %s, %s;", space, result,
               register_text(splicer, LLVMGetOperand(call, 0)));
  } else if (!strcmp(name, "llvm.nvvm.activemask")) {
    write_line(splicer, "activemask.b32 %s;", result);
  } else { // Such as llvm.smin.i32.
    name += strlen("llvm.");
    g_assert(g_str_has_prefix(name + 1, "min.") || g_str_has_prefix(name + 1, "max."));
    write_binary(splicer, make_text(splicer, "%.4s%c", name + 1, name[0]), call, result);
  }
}

// The pass's asm has one result at most, and writes its operands as $0, $1 and so on.
static void write_asm(Splicer *splicer, LLVMValueRef call, const char *result) {
  g_autoptr(GPtrArray) operands = g_ptr_array_new();
  if (result)
    g_ptr_array_add(operands, (char *)result);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    g_ptr_array_add(operands, (char *)input(splicer, call, i));
  write_line(splicer, "%s", "");
  for (const char *at = ir_asm_or_intrinsic(call); *at; at++) {
    if (*at != '$') {
      g_string_append_c(splicer->out, *at);
      continue;
    }
    unsigned index = *++at - '0';
    g_assert(index < operands->len);
    g_string_append(splicer->out, operands->pdata[index]);
  }
}

// Its arguments go in registers that have the names of the callee's parameters.
static void write_inlined_call(Splicer *splicer, LLVMValueRef call) {
  const char *name = symbol_text(splicer, ir_callee(call));
  write_line(splicer, "{");
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    write_line(splicer, ".reg .b64 %s_param_%u; cvt.u64.u%u %s_param_%u, %s;", name, i,
               bits_of(splicer, argument), name, i, register_text(splicer, argument));
  }
  write_line(splicer, INLINE_MARKER "%s\n\t}", name);
}

static void write_call(Splicer *splicer, LLVMValueRef call, const char *result) {
  if (!result && LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex,
                                              ir_attribute_kind("alwaysinline"))) {
    write_inlined_call(splicer, call);
    return;
  }
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    g_ptr_array_add(values, (char *)input(splicer, call, i));
  g_autoptr(GString) arguments = g_string_new(NULL);
  write_line(splicer, "{");
  for (unsigned i = 0; i < values->len; i++) {
    unsigned bits = bits_of(splicer, LLVMGetOperand(call, i));
    write_line(splicer, ".param .b%u flopmeter_%u; st.param.b%u [flopmeter_%u], %s;", bits, i, bits,
               i, (char *)values->pdata[i]);
    g_string_append_printf(arguments, "%sflopmeter_%u", i > 0 ? ", " : "", i);
  }
  const char *name = symbol_text(splicer, ir_callee(call));
  if (result) {
    unsigned bits = bits_of(splicer, call);
    write_line(splicer, ".param .b%u flopmeter_result;", bits);
    write_line(splicer, "call (flopmeter_result), %s, (%s);", name, arguments->str);
    write_line(splicer, "ld.param.b%u %s, [flopmeter_result];", bits, result);
  } else {
    write_line(splicer, "call %s, (%s);", name, arguments->str);
  }
  write_line(splicer, "}");
}

static const char *binary_opcode(LLVMValueRef value) {
  static const char *const opcodes[] = {
      [LLVMAdd] = "add.s",  [LLVMSub] = "sub.s",  [LLVMMul] = "mul.lo.s", [LLVMUDiv] = "div.u",
      [LLVMSDiv] = "div.s", [LLVMURem] = "rem.u", [LLVMSRem] = "rem.s",   [LLVMShl] = "shl.b",
      [LLVMLShr] = "shr.u", [LLVMAShr] = "shr.s", [LLVMAnd] = "and.b",    [LLVMOr] = "or.b",
      [LLVMXor] = "xor.b"};
  static const char *const comparisons[] = {[LLVMIntEQ] = "setp.eq.u",  [LLVMIntNE] = "setp.ne.u",
                                            [LLVMIntUGT] = "setp.gt.u", [LLVMIntUGE] = "setp.ge.u",
                                            [LLVMIntULT] = "setp.lt.u", [LLVMIntULE] = "setp.le.u",
                                            [LLVMIntSGT] = "setp.gt.s", [LLVMIntSGE] = "setp.ge.s",
                                            [LLVMIntSLT] = "setp.lt.s", [LLVMIntSLE] = "setp.le.s"};
  LLVMOpcode opcode = ir_opcode(value);
  if (opcode == LLVMICmp)
    return comparisons[LLVMGetICmpPredicate(value)];
  g_assert(opcode < G_N_ELEMENTS(opcodes) && opcodes[opcode]);
  return opcodes[opcode];
}

static void write_select(Splicer *splicer, LLVMValueRef select, const char *result) {
  const char *condition = input(splicer, select, 0);
  const char *if_true = input(splicer, select, 1);
  write_line(splicer, "selp.b%u %s, %s, %s, %s;", bits_of(splicer, select), result, if_true,
             input(splicer, select, 2), condition);
}

static void write_operation(Splicer *splicer, LLVMValueRef value, const char *result) {
  switch (ir_opcode(value)) {
  case LLVMCall:
    if (LLVMIsAIntrinsicInst(value))
      write_intrinsic(splicer, value, result);
    else
      (ir_callee(value) ? write_call : write_asm)(splicer, value, result);
    break;
  case LLVMLoad:
    write_load(splicer, value, result);
    break;
  case LLVMGetElementPtr:
    write_line(splicer, "add.s64 %s, %s, %" G_GINT64_FORMAT ";", result, input(splicer, value, 0),
               constant_offset(splicer, value));
    break;
  case LLVMSelect:
    write_select(splicer, value, result);
    break;
  case LLVMAddrSpaceCast:
    write_space_cast(splicer, value, result);
    break;
  case LLVMBitCast:
  case LLVMFPExt:
  case LLVMIntToPtr:
  case LLVMPtrToInt:
  case LLVMSExt:
  case LLVMTrunc:
  case LLVMZExt:
    write_cast(splicer, value, result);
    break;
  default:
    write_binary(splicer, binary_opcode(value), value, result);
  }
}

void write_instruction(Splicer *splicer, LLVMValueRef instruction) {
  bool has_result = LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind;
  write_operation(splicer, instruction, has_result ? result_register(splicer, instruction) : NULL);
}
