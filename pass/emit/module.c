// The module's own device code and data: the helpers and the drain kernel from pass/device/, the
// counters, and the cost table behind the header that the runtime looks up.
#include "emit/module.h"
#include "support/embed.h"
#include "units/table.h"
#include "units/units.h"
#include <string.h>

EMBED_FILE(device_bitcode, DEVICE_BITCODE);

// Counters of all kernels together stay within this, by having fewer shards.
enum { MODULE_BUDGET_WORDS = 48 << 17, CPU_SHARDS = 16 };

static LLVMValueRef generic(const Pass *pass, LLVMValueRef global) {
  return LLVMConstAddrSpaceCast(global, pass->ir.pointer);
}

static LLVMValueRef add_words(const Pass *pass, const char *name, uint64_t words,
                              bool shared_between_objects) {
  LLVMTypeRef type = LLVMArrayType2(pass->ir.i64, MAX(words, 1));
  LLVMValueRef global = LLVMAddGlobalInAddressSpace(pass->ir.module, type, name, ADDRESS_GLOBAL);
  LLVMSetInitializer(global, LLVMConstNull(type));
  LLVMSetAlignment(global, LINE_WORDS * sizeof(uint64_t));
  LLVMSetLinkage(global, shared_between_objects && pass->invocation.open_world
                             ? LLVMWeakAnyLinkage
                             : LLVMInternalLinkage);
  LLVMSetExternallyInitialized(global, true);
  return global;
}

LLVMValueRef add_bytes(const Ir *ir, const char *name, const void *bytes, size_t size) {
  // As words, since ptxas reads each element as a number in text.
  size_t count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  g_autofree LLVMValueRef *words = g_new(LLVMValueRef, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + i * sizeof word, MIN(sizeof word, size - i * sizeof word));
    words[i] = ir_i64(ir, word);
  }
  LLVMValueRef global =
      ir_constant_global(ir, name, LLVMConstArray2(ir->i64, words, count), ADDRESS_GLOBAL);
  LLVMSetGlobalConstant(global, false);
  return global;
}

LLVMValueRef add_stand_in(const Ir *ir) {
  return LLVMAddGlobalInAddressSpace(ir->module, ir->i64, "flopmeter.stand_in", ADDRESS_GLOBAL);
}

static void resolve(LLVMValueRef stand_in, LLVMValueRef value) {
  if (!stand_in) return;
  bool is_number = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
  LLVMReplaceAllUsesWith(stand_in,
                         is_number ? LLVMConstIntToPtr(value, LLVMTypeOf(stand_in)) : value);
  LLVMDeleteGlobal(stand_in);
}

void link_device_code(Pass *pass) {
  const Ir *ir = &pass->ir;
  LLVMValueRef last = LLVMGetLastFunction(ir->module);
  g_autofree char *cpu = target_attribute(ir->module, "target-cpu"),
                  *features = target_attribute(ir->module, "target-features");
  if (!ir_link_bitcode(ir, device_bitcode, device_bitcode_end - device_bitcode)) {
    pass_fail(pass, "cannot link its device code; names that start with flopmeter_ are reserved");
    return;
  }
  for (LLVMValueRef added = last ? LLVMGetNextFunction(last) : LLVMGetFirstFunction(ir->module);
       added; added = LLVMGetNextFunction(added)) {
    if (LLVMIsDeclaration(added)) continue;
    LLVMSetLinkage(added, LLVMInternalLinkage);
    if (*cpu) LLVMAddTargetDependentFunctionAttr(added, "target-cpu", cpu);
    LLVMAddTargetDependentFunctionAttr(added, "target-features", features);
  }

  LLVMValueRef drain = LLVMGetNamedFunction(ir->module, "flopmeter_drain");
  g_autofree char *name = pass_symbol(pass, "drain");
  LLVMSetValueName2(drain, name, strlen(name));
  LLVMSetLinkage(drain, LLVMExternalLinkage);
  LLVMSetFunctionCallConv(drain, LLVMPTXKernelCallConv);
  if (pass->architecture >= 90) { // It is launched early, as a dependent of the kernel it drains.
    LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(drain)));
    LLVMValueRef wait = ir_build_side_effect(ir, "griddepcontrol.wait;", "~{memory}", NULL, 0);
    LLVMRemoveCallSiteEnumAttribute(wait, LLVMAttributeFunctionIndex, ir_attribute_kind("memory"));
  }
  pass->running = generic(pass, add_stand_in(ir));
  pass->arena = generic(pass, add_stand_in(ir));
}

static LLVMValueRef word_at(const Pass *pass, LLVMValueRef words, uint64_t index) {
  return LLVMConstInBoundsGEP2(pass->ir.i64, words, VALUES(ir_i64(&pass->ir, index)));
}

static uint64_t lay_out_kernels(Pass *pass, uint32_t shards) {
  uint64_t words = 0;
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    unit->shape.shards = unit->is_guest ? GUEST_SHARDS : shards;
    if (unit->is_guest) continue;
    unit->state_offset = words + directory_words(unit->shape);
    words = unit->state_offset + state_words(unit->shape);
  }
  return words;
}

static LLVMValueRef add_states(Pass *pass) {
  const Ir *ir = &pass->ir;
  uint32_t shards = pass->options.cpu ? CPU_SHARDS : MAX_SHARDS;
  while (lay_out_kernels(pass, shards) > MODULE_BUDGET_WORDS && shards > 1) shards /= 2;
  LLVMValueRef states = add_words(pass, "flopmeter_states", lay_out_kernels(pass, shards), false);
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    resolve(unit->state, word_at(pass, states, unit->state_offset));
    resolve(unit->shards, word_at(pass, states, unit->state_offset + shards_offset(unit->shape)));
    resolve(unit->shard_mask, ir_i64(ir, unit->shape.shards - 1));
    resolve(unit->shard_bytes, ir_i64(ir, round_to_line(unit->shape.counters) * sizeof(uint64_t)));
    resolve(unit->counter_count, ir_i64(ir, unit->shape.counters));
  }
  return states;
}

// The arena has a line for its own use, then a chunk for each bank and guest that meet. In a
// closed world they can all be counted.
static void add_guest_memory(Pass *pass) {
  uint64_t hosts = 0, all_guests = 0, largest_guest = 0;
  for (unsigned i = 0; i < pass->units->len; i++) {
    const Unit *unit = pass->units->pdata[i];
    uint64_t words = unit->is_guest ? chunk_words(unit->shape.counters) : 0;
    hosts += !unit->is_guest && unit->shape.hosts_guests;
    all_guests += words;
    largest_guest = MAX(largest_guest, words);
  }
  uint64_t words = pass->invocation.open_world
                       ? ARENA_WORDS
                       : MIN(ARENA_WORDS, LINE_WORDS + (1 + BANKS) * hosts * all_guests);
  LLVMValueRef parts[] = {
      generic(pass, add_words(pass, "flopmeter_arena", words, true)), ir_i64(&pass->ir, words),
      generic(pass, add_words(pass, "flopmeter_discard", largest_guest, false))};
  LLVMValueRef arena =
      LLVMConstStructInContext(pass->ir.context, parts, G_N_ELEMENTS(parts), false);
  resolve(LLVMGetOperand(pass->arena, 0),
          ir_constant_global(&pass->ir, "flopmeter_guest_memory", arena, ADDRESS_GLOBAL));
  resolve(LLVMGetOperand(pass->running, 0),
          add_words(pass, "flopmeter_running", RUNNING_WORDS, true));
}

void finish_module(Pass *pass) {
  const Ir *ir = &pass->ir;
  LLVMValueRef states = add_states(pass);
  add_guest_memory(pass);
  g_autoptr(GByteArray) table = table_encode(pass);
  LLVMValueRef fields[] = {ir_i64(ir, ABI_VERSION),
                           generic(pass, add_bytes(ir, "flopmeter_table", table->data, table->len)),
                           ir_i64(ir, table->len),
                           generic(pass, states),
                           ir_i64(ir, 0),
                           ir_i64(ir, 0)};
  G_STATIC_ASSERT(G_N_ELEMENTS(fields) == sizeof(ModuleHeader) / sizeof(uint64_t));
  g_autofree char *name = pass_symbol(pass, "header");
  LLVMValueRef header = ir_constant_global(
      ir, name, LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false),
      ADDRESS_GLOBAL);
  LLVMSetLinkage(header, LLVMExternalLinkage);
  LLVMSetGlobalConstant(header, false);
  LLVMSetExternallyInitialized(header, true);
  resolve(LLVMGetNamedGlobal(ir->module, "flopmeter_this_module"), header);
  llvm_keep_global(header);
  remove_dead_code(pass);
}
