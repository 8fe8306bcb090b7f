// The instructions that become LLVM's own: those that the planner must see through, and those that
// move parameters. Each means exactly what it did, so none may be poison for any operands. A form
// that is not listed, such as one with .sat or a shift by a register, is carried as asm.
#include "lift/lifter.h"
#include "ptx/literals.h"
#include <string.h>

enum { MAX_INPUTS = 3, MAX_PARAMETER_RESULTS = 8 };

typedef struct {
  Lifter *lifter;
  LLVMBuilderRef builder;
  const PtxStatement *statement;
  PtxOperand *operands;
  PtxType type; // The last that the statement names.
  bool is_signed;
  LLVMValueRef in[MAX_INPUTS];
} Native;

static bool is_plain_register(const PtxOperand *operand) {
  return is_register(operand) && !operand->selects && !operand->value && !operand->negated &&
         !operand->address;
}

static bool is_register_of(const Native *native, unsigned index, unsigned bits) {
  const PtxOperand *operand = &native->operands[index];
  return is_plain_register(operand) && register_bits(native->lifter, operand) == bits;
}

static LLVMValueRef resize(const Native *native, LLVMValueRef value, unsigned bits,
                           bool is_signed) {
  return LLVMBuildIntCast2(native->builder, value, integer_type(native->lifter, bits), is_signed,
                           "");
}

// A register that is at least so wide, or a constant.
static LLVMValueRef read_input(const Native *native, const PtxOperand *operand, unsigned bits) {
  if (operand->name)
    return resize(native, read_name(native->lifter, operand), bits, false);
  uint64_t value = ptx_literal_bits(operand->literal, operand->value, native->type);
  LLVMValueRef word = ir_i64(&native->lifter->ir, bits == 1 ? value != 0 : value);
  return resize(native, word, bits, false);
}

// Checks the widths of the result and of each input, and reads the inputs. The list ends in 0.
static bool take_operands(Native *native, const unsigned *bits) {
  unsigned count = 0;
  for (; bits[count]; count++) {
    if (count == native->statement->operands->len || native->operands[count].position != count)
      return false;
    bool is_constant = count > 0 && !native->operands[count].name;
    if (!is_constant && !is_register_of(native, count, bits[count]))
      return false;
  }
  if (count != native->statement->operands->len)
    return false;
  for (unsigned i = 1; i < count; i++)
    native->in[i - 1] = read_input(native, &native->operands[i], bits[i]);
  return true;
}

#define TAKE(native, ...) take_operands(native, (const unsigned[]){__VA_ARGS__, 0})

// Whether the opcode and the modifiers before the last `types` are just these, joined by dots.
static bool is_form(const Native *native, const char *form, unsigned types) {
  const char **word = native->statement->words;
  for (; *form; word++) {
    size_t length = strcspn(form, ".");
    if (!*word || strncmp(*word, form, length) != 0 || (*word)[length])
      return false;
    form += length + (form[length] == '.');
  }
  return g_strv_length((char **)word) == types;
}

static LLVMValueRef lift_binary(Native *native) {
  static const struct {
    const char *form;
    LLVMOpcode with_sign, without;
    bool needs_constant;
  } rows[] = {{"add", LLVMAdd, LLVMAdd},
              {"sub", LLVMSub, LLVMSub},
              {"mul.lo", LLVMMul, LLVMMul},
              {"and", LLVMAnd, LLVMAnd},
              {"or", LLVMOr, LLVMOr},
              {"xor", LLVMXor, LLVMXor},
              {"shl", LLVMShl, LLVMShl, true},
              {"shr", LLVMAShr, LLVMLShr, true},
              {"div", LLVMSDiv, LLVMUDiv, true},
              {"rem", LLVMSRem, LLVMURem, true}};

  unsigned bits = native->type.bits;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!is_form(native, rows[i].form, 1) || native->statement->operands->len != 3)
      continue;
    const PtxOperand *right = &native->operands[2];
    uint64_t limit = rows[i].form[0] == 's' ? bits : 1ull << (bits - 1);
    if (rows[i].needs_constant && (right->name || right->value == 0 || right->value >= limit))
      return NULL;
    if (!TAKE(native, bits, bits, bits))
      return NULL;
    return LLVMBuildBinOp(native->builder, native->is_signed ? rows[i].with_sign : rows[i].without,
                          native->in[0], native->in[1], "");
  }
  return NULL;
}

static LLVMValueRef lift_product(Native *native) {
  unsigned bits = native->type.bits;
  bool adds = is_form(native, "mad.lo", 1) || is_form(native, "mad.wide", 1);
  unsigned wide = ptx_has(native->statement, "wide") ? 2 * bits : bits;
  if ((!adds && !is_form(native, "mul.wide", 1)) || wide > 64 ||
      !TAKE(native, wide, bits, bits, adds ? wide : 0)) {
    return NULL;
  }
  LLVMValueRef left = resize(native, native->in[0], wide, native->is_signed);
  LLVMValueRef right = resize(native, native->in[1], wide, native->is_signed);
  LLVMValueRef product = LLVMBuildMul(native->builder, left, right, "");
  return adds ? LLVMBuildAdd(native->builder, product, native->in[2], "") : product;
}

static LLVMValueRef lift_comparison(Native *native) {
  static const struct {
    const char *form;
    LLVMIntPredicate with_sign, without;
  } rows[] = {{"setp.eq", LLVMIntEQ, LLVMIntEQ},   {"setp.ne", LLVMIntNE, LLVMIntNE},
              {"setp.lt", LLVMIntSLT, LLVMIntULT}, {"setp.le", LLVMIntSLE, LLVMIntULE},
              {"setp.gt", LLVMIntSGT, LLVMIntUGT}, {"setp.ge", LLVMIntSGE, LLVMIntUGE}};

  unsigned bits = native->type.bits;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (is_form(native, rows[i].form, 1) && bits > 1 && TAKE(native, 1, bits, bits)) {
      return LLVMBuildICmp(native->builder, native->is_signed ? rows[i].with_sign : rows[i].without,
                           native->in[0], native->in[1], "");
    }
  }
  return NULL;
}

static LLVMValueRef lift_extreme(Native *native) {
  unsigned bits = native->type.bits;
  if ((!is_form(native, "min", 1) && !is_form(native, "max", 1)) || bits == 1 ||
      !TAKE(native, bits, bits, bits)) {
    return NULL;
  }
  g_autofree char *name = g_strdup_printf("llvm.%c%s.i%u", native->is_signed ? 's' : 'u',
                                          native->statement->words[0], bits);
  return ir_call(&native->lifter->ir, name, LLVMTypeOf(native->in[0]), native->in, 2);
}

// Either register may be wider than its type.
static LLVMValueRef lift_conversion(Native *native) {
  PtxType to = ptx_type(native->statement, 0);
  if (!is_form(native, "cvt", 2) || native->statement->operands->len != 2 ||
      (to.kind != TYPE_SIGNED && to.kind != TYPE_UNSIGNED) || to.lanes != 1 ||
      !is_plain_register(&native->operands[0]) || !is_plain_register(&native->operands[1]) ||
      register_bits(native->lifter, &native->operands[0]) > 64) {
    return NULL;
  }
  LLVMValueRef value = read_input(native, &native->operands[1], native->type.bits);
  value = resize(native, value, to.bits, native->is_signed);
  return resize(native, value, register_bits(native->lifter, &native->operands[0]),
                to.kind == TYPE_SIGNED);
}

// It lets the pass tell which space a generic address is in.
static LLVMValueRef lift_address_conversion(Native *native) {
  static const struct {
    const char *form;
    unsigned space;
  } rows[] = {{"cvta.global", ADDRESS_GLOBAL},
              {"cvta.shared", ADDRESS_SHARED},
              {"cvta.const", ADDRESS_CONSTANT},
              {"cvta.local", ADDRESS_LOCAL}};

  const Ir *ir = &native->lifter->ir;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (native->lifter->purpose != LIFT_TO_COUNT || !is_form(native, rows[i].form, 1) ||
        !TAKE(native, 64, 64)) {
      continue;
    }
    LLVMValueRef pointer = LLVMBuildIntToPtr(
        ir->builder, native->in[0], LLVMPointerTypeInContext(ir->context, rows[i].space), "");
    pointer = LLVMBuildAddrSpaceCast(ir->builder, pointer, ir->pointer, "");
    return LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, "");
  }
  return NULL;
}

static LLVMValueRef lift_integer(Native *native) {
  unsigned bits = native->type.bits;
  if (is_form(native, "neg", 1) && TAKE(native, bits, bits))
    return LLVMBuildNeg(native->builder, native->in[0], "");
  if (is_form(native, "not", 1) && TAKE(native, bits, bits))
    return LLVMBuildNot(native->builder, native->in[0], "");
  LLVMValueRef (*const kinds[])(Native *) = {lift_binary, lift_product, lift_comparison,
                                             lift_extreme, lift_address_conversion};
  LLVMValueRef value = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !value; i++)
    value = kinds[i](native);
  return value;
}

static bool is_position_in_grid(const char *name) {
  static const char *const names[] = {"%tid.", "%ntid.", "%ctaid.", "%nctaid."};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *axis = g_str_has_prefix(name, names[i]) ? name + strlen(names[i]) : "";
    if (axis[0] >= 'x' && axis[0] <= 'z' && !axis[1])
      return true;
  }
  return false;
}

static LLVMValueRef lift_move(Native *native) {
  const Ir *ir = &native->lifter->ir;
  unsigned bits = native->type.bits;
  if (TAKE(native, bits, bits))
    return native->in[0];
  const PtxOperand *source = &native->operands[1];
  if (native->statement->operands->len != 2 || !is_register_of(native, 0, bits) || bits < 32 ||
      source->position != 1 || !source->name || is_register(source) || source->negated) {
    return NULL;
  }
  if (bits == 32 && is_position_in_grid(source->name) && !source->value) {
    g_autofree char *name = g_strconcat("llvm.nvvm.read.ptx.sreg.", source->name + 1, NULL);
    return ir_call(ir, name, ir->i32, NULL, 0);
  }
  LLVMValueRef address = read_name(native->lifter, source);
  if (address && source->value)
    address = LLVMBuildAdd(ir->builder, address, ir_i64(ir, source->value), "");
  return address ? resize(native, address, bits, false) : NULL;
}

static LLVMValueRef lift_single_result(Native *native) {
  PtxType type = native->type;
  bool is_integer = type.kind != TYPE_FLOAT;
  if (is_integer && type.bits >= 8 && ptx_is(native->statement, "cvt"))
    return lift_conversion(native);
  if (type.bits != 1 && type.bits != 16 && type.bits != 32 && type.bits != 64)
    return NULL;
  if (is_form(native, "mov", 1))
    return lift_move(native);
  if (is_form(native, "selp", 1) && type.bits > 1 &&
      TAKE(native, type.bits, type.bits, type.bits, 1)) {
    return LLVMBuildSelect(native->builder, native->in[2], native->in[0], native->in[1], "");
  }
  return is_integer ? lift_integer(native) : NULL;
}

static void give_results(const Native *native, LLVMValueRef *results, unsigned count) {
  Lifter *lifter = native->lifter;
  g_autoptr(GString) constraints = g_string_new(NULL);
  for (unsigned i = 0; i < count; i++) {
    write_register(lifter, &native->operands[i], results[i]);
    native->operands[i].asm_index = (int)i;
    g_string_append(constraints, i > 0 ? ",r" : "r");
  }
  if (lifter->purpose == LIFT_TO_COUNT) {
    lift_anchor(lifter, ir_build_asm(&lifter->ir, "", constraints->str, lifter->ir.nothing, results,
                                     count, true));
  }
}

// Whether each value is a constant or fits its register, and the address is a parameter's name.
static bool moves_named_parameter(const Native *native, const PtxOperand *address,
                                  const PtxOperand *values, unsigned count) {
  if (!address->address || !address->symbol || !address->symbol->declaration ||
      !ptx_declares(address->symbol->declaration, "param") ||
      address->symbol->kind == SYMBOL_LABEL || is_register(address) ||
      count != ptx_count(native->statement, 'v') || count > MAX_PARAMETER_RESULTS) {
    return false;
  }
  for (unsigned i = 0; i < count; i++) {
    bool fits = is_plain_register(&values[i]) &&
                register_bits(native->lifter, &values[i]) >= native->type.bits;
    if (!fits && (values[i].name || values == native->operands))
      return false;
  }
  return native->type.bits >= 8;
}

static LLVMValueRef parameter_field(const Native *native, const PtxOperand *address,
                                    unsigned index) {
  const Ir *ir = &native->lifter->ir;
  uint64_t offset = address->value + index * native->type.bits / 8;
  LLVMValueRef memory = memory_of(native->lifter, address->symbol);
  return offset ? LLVMBuildGEP2(ir->builder, ir->i8, memory, VALUES(ir_i64(ir, offset)), "")
                : memory;
}

static LLVMValueRef load_parameter(const Native *native, const PtxOperand *address,
                                   unsigned index) {
  const PtxSymbol *symbol = address->symbol;
  if (symbol->kind == SYMBOL_PARAMETER && !is_array(symbol->declaration) && !address->value &&
      index == 0) {
    return resize(native, parameter_value(native->lifter, symbol), native->type.bits, false);
  }
  LLVMValueRef load =
      LLVMBuildLoad2(native->builder, integer_type(native->lifter, native->type.bits),
                     parameter_field(native, address, index), "");
  LLVMSetAlignment(load, 1);
  return load;
}

static bool lift_parameter_access(const Native *native) {
  unsigned count = native->statement->operands->len - 1;
  bool loads = ptx_is(native->statement, "ld");
  const PtxOperand *address = &native->operands[loads ? count : 0];
  const PtxOperand *values = &native->operands[loads ? 0 : 1];
  if (!moves_named_parameter(native, address, values, count))
    return false;
  LLVMValueRef results[MAX_PARAMETER_RESULTS];
  for (unsigned i = 0; i < count; i++) {
    if (loads) {
      results[i] = resize(native, load_parameter(native, address, i),
                          register_bits(native->lifter, &values[i]), native->is_signed);
      continue;
    }
    LLVMValueRef value = read_input(native, &values[i], native->type.bits);
    LLVMSetAlignment(LLVMBuildStore(native->builder, value, parameter_field(native, address, i)),
                     1);
  }
  give_results(native, results, loads ? count : 0);
  return true;
}

bool lift_natively(Lifter *lifter, const PtxStatement *statement) {
  Native native = {.lifter = lifter,
                   .builder = lifter->ir.builder,
                   .statement = statement,
                   .operands = (PtxOperand *)statement->operands->data,
                   .type = ptx_last_type(statement)};
  native.is_signed = native.type.kind == TYPE_SIGNED;
  if (statement->guarded || statement->operands->len < 2 || native.type.lanes != 1)
    return false;
  if (ptx_is(statement, "ld") || ptx_is(statement, "st"))
    return ptx_space(statement, 0) == SPACE_PARAMETER && lift_parameter_access(&native);
  LLVMValueRef result = lift_single_result(&native);
  if (result)
    give_results(&native, &result, 1);
  return result != NULL;
}
