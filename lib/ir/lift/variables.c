// A variable with an initial value becomes a packed structure of runs of bytes and of addresses.
#include "lift/lifter.h"
#include "ptx/literals.h"
#include <string.h>

enum { ADDRESS_BYTES = 8, BYTE_MASK = 0xff };

static unsigned address_space_of(Lifter *lifter, const PtxStatement *declaration) {
  if (ptx_declares(declaration, "shared"))
    return ADDRESS_SHARED;
  if (ptx_declares(declaration, "const"))
    return ADDRESS_CONSTANT;
  if (!ptx_declares(declaration, "global")) {
    g_autofree char *words = ptx_mnemonic(declaration);
    lift_fail(lifter, "the directive .%s is not supported here", words);
  }
  return ADDRESS_GLOBAL;
}

// The host can read any variable, so when counting none may pass for unused.
static LLVMLinkage linkage_of(const Lifter *lifter, const PtxStatement *declaration) {
  if (lifter->purpose == LIFT_TO_COUNT || ptx_declares(declaration, "visible"))
    return LLVMExternalLinkage;
  bool is_weak = ptx_declares(declaration, "weak") || ptx_declares(declaration, "common");
  return is_weak ? LLVMWeakAnyLinkage : LLVMInternalLinkage;
}

LLVMValueRef declare_variable(Lifter *lifter, const PtxStatement *declaration,
                              const PtxOperand *declared, const char *name) {
  unsigned space = address_space_of(lifter, declaration);
  LLVMTypeRef type = declared_type(lifter, declaration, declared);
  LLVMValueRef variable = LLVMAddGlobalInAddressSpace(lifter->ir.module, type, name, space);
  LLVMSetAlignment(variable, declared_alignment(lifter, declaration));
  if (lifter->purpose == LIFT_TO_COUNT)
    LLVMSetSection(variable, LIFTED_SECTION);
  if (ptx_declares(declaration, "extern"))
    return variable;
  LLVMSetInitializer(variable, space == ADDRESS_SHARED ? LLVMGetUndef(type) : LLVMConstNull(type));
  LLVMSetLinkage(variable, linkage_of(lifter, declaration));
  return variable;
}

typedef struct {
  Lifter *lifter;
  GPtrArray *pieces;
  GString *bytes; // Since the last piece.
  uint64_t size;
} Contents;

static void end_run(Contents *contents) {
  GString *bytes = contents->bytes;
  g_ptr_array_add(contents->pieces, LLVMConstStringInContext2(contents->lifter->ir.context,
                                                              bytes->str, bytes->len, true));
  contents->size += bytes->len;
  g_string_truncate(bytes, 0);
}

static void add_address(Contents *contents, const PtxInitial *initial) {
  const Ir *ir = &contents->lifter->ir;
  LLVMValueRef target = find_global(contents->lifter, initial->name);
  if (!target) {
    lift_fail(contents->lifter, "%s is not declared", initial->name);
    return;
  }
  if (initial->is_generic)
    target = LLVMConstPointerCast(target, ir->pointer);
  end_run(contents);
  g_ptr_array_add(contents->pieces,
                  LLVMConstGEP2(ir->i8, target, VALUES(ir_i64(ir, initial->value))));
  contents->size += ADDRESS_BYTES;
}

// An address that is not aligned is given a byte at a time.
static bool is_split_address(const PtxInitial *first, size_t count) {
  for (size_t i = 0; i < ADDRESS_BYTES; i++) {
    if (i == count || first[i].mask != (uint64_t)BYTE_MASK << 8 * i ||
        g_strcmp0(first[i].name, first->name) != 0 || first[i].value != first->value) {
      return false;
    }
  }
  return true;
}

static void add_elements(Contents *contents, const GArray *initials, PtxType type) {
  unsigned size = type.bits * type.lanes / 8;
  for (unsigned i = 0; i < initials->len; i++) {
    const PtxInitial *initial = AT(PtxInitial, initials, i);
    if (!initial->name) {
      uint64_t words[2] = {ptx_literal_bits(initial->literal, initial->value, type)};
      if (initial->mask)
        words[0] = (words[0] & initial->mask) >> __builtin_ctzll(initial->mask);
      g_string_append_len(contents->bytes, (const char *)words, MIN(size, sizeof words));
    } else if (size == ADDRESS_BYTES && !initial->mask) {
      add_address(contents, initial);
    } else if (size == 1 && is_split_address(initial, initials->len - i)) {
      add_address(contents, initial);
      i += ADDRESS_BYTES - 1;
    } else {
      lift_fail(contents->lifter, "a part of the address of %s is not supported", initial->name);
    }
  }
}

LLVMValueRef initialise_variable(Lifter *lifter, LLVMValueRef variable,
                                 const PtxStatement *declaration, const PtxOperand *declared) {
  if (!declared->initialiser || lifter->error)
    return variable;
  g_autoptr(GArray) initials = ptx_read_initialiser(lifter->lifted->program, lifter->lifted->text,
                                                    declaration, declared, &lifter->error);
  if (!initials)
    return variable;
  const Ir *ir = &lifter->ir;
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  g_autoptr(GString) bytes = g_string_new(NULL);
  Contents contents = {lifter, pieces, bytes};
  add_elements(&contents, initials, ptx_last_type(declaration));
  end_run(&contents);
  uint64_t size = LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(variable));
  if (size > contents.size)
    g_ptr_array_add(pieces, LLVMConstNull(LLVMArrayType2(ir->i8, size - contents.size)));

  LLVMValueRef value =
      LLVMConstStructInContext(ir->context, (LLVMValueRef *)pieces->pdata, pieces->len, true);
  LLVMValueRef filled = LLVMAddGlobalInAddressSpace(
      ir->module, LLVMTypeOf(value), "", LLVMGetPointerAddressSpace(LLVMTypeOf(variable)));
  LLVMSetInitializer(filled, value);
  LLVMSetLinkage(filled, LLVMGetLinkage(variable));
  LLVMSetAlignment(filled, LLVMGetAlignment(variable));
  if (lifter->purpose == LIFT_TO_COUNT)
    LLVMSetSection(filled, LIFTED_SECTION);
  ir_replace_variable(variable, filled);
  return filled;
}
