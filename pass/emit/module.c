// The module's own device code and data: the helpers and the drain kernel from pass/device/, the
// counters, and the cost table behind the header that the runtime looks up.
#include "emit/module.h"
#include "compiler/target.h"
#include "emit/structures.h"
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
  LLVMSetLinkage(global, shared_between_objects && pass->settings.open_world ? LLVMWeakAnyLinkage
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

LLVMValueRef add_placeholder(const Ir *ir) {
  return LLVMAddGlobalInAddressSpace(ir->module, ir->i64, "flopmeter.placeholder", ADDRESS_GLOBAL);
}

static void resolve(LLVMValueRef placeholder, LLVMValueRef value) {
  if (!placeholder)
    return;
  bool is_number = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
  LLVMReplaceAllUsesWith(placeholder,
                         is_number ? LLVMConstIntToPtr(value, LLVMTypeOf(placeholder)) : value);
  LLVMDeleteGlobal(placeholder);
}

// A drain is launched early, as a dependent of the kernel that it drains. If the program's next
// launch is such a dependent too, it is now the drain's, and must not be held back by that.
static void define_await_kernel(const Pass *pass) {
  const Ir *ir = &pass->ir;
  LLVMValueRef declaration = LLVMGetNamedFunction(ir->module, "flopmeter_await_kernel");
  LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(declaration));
  if (pass->architecture >= FIRST_WITH_DEPENDENT_LAUNCH) {
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef wait = ir_build_side_effect(
        ir, "griddepcontrol.launch_dependents; griddepcontrol.wait;", "~{memory}", NULL, 0);
    ir_remove_attribute(wait, "memory");
  }
  LLVMInstructionEraseFromParent(call);
  LLVMDeleteFunction(declaration);
}

void link_device_code(Pass *pass) {
  const Ir *ir = &pass->ir;
  LLVMValueRef last = LLVMGetLastFunction(ir->module);
  g_autofree char *cpu = target_attribute(ir->module, "target-cpu");
  g_autofree char *features = target_attribute(ir->module, "target-features");
  if (!ir_link_bitcode(ir, device_bitcode, device_bitcode_end - device_bitcode)) {
    pass_fail(pass, "cannot link its device code; names that start with flopmeter_ are reserved");
    return;
  }
  for (LLVMValueRef added = last ? LLVMGetNextFunction(last) : LLVMGetFirstFunction(ir->module);
       added; added = LLVMGetNextFunction(added)) {
    if (LLVMIsDeclaration(added))
      continue;
    LLVMSetLinkage(added, LLVMInternalLinkage);
    if (pass->lifted) // It is for any GPU as it is, and this LLVM may not know the text's.
      continue;
    if (*cpu)
      LLVMAddTargetDependentFunctionAttr(added, "target-cpu", cpu);
    LLVMAddTargetDependentFunctionAttr(added, "target-features", features);
  }

  LLVMValueRef drain = LLVMGetNamedFunction(ir->module, DRAIN_SYMBOL);
  g_autofree char *name = pass_symbol(pass, "drain");
  LLVMSetValueName2(drain, name, strlen(name));
  LLVMSetLinkage(drain, LLVMExternalLinkage);
  LLVMSetFunctionCallConv(drain, LLVMPTXKernelCallConv);
  define_await_kernel(pass);
  pass->running = generic(pass, add_placeholder(ir));
  pass->arena = generic(pass, add_placeholder(ir));
}

static LLVMValueRef word_at(const Pass *pass, LLVMValueRef words, uint64_t index) {
  return LLVMConstInBoundsGEP2(pass->ir.i64, words, VALUES(ir_i64(&pass->ir, index)));
}

static uint64_t lay_out_kernels(Pass *pass, uint32_t shards) {
  uint64_t words = 0;
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    unit->layout.shards = unit->is_indirect_callee ? CALLEE_SHARDS : shards;
    if (unit->is_indirect_callee)
      continue;
    unit->state_offset = words + directory_words(unit->layout);
    words = unit->state_offset + state_words(unit->layout);
  }
  return words;
}

static LLVMValueRef add_states(Pass *pass) {
  const Ir *ir = &pass->ir;
  uint32_t shards = pass->options.cpu ? CPU_SHARDS : MAX_SHARDS;
  while (lay_out_kernels(pass, shards) > MODULE_BUDGET_WORDS && shards > 1)
    shards /= 2;
  LLVMValueRef states = add_words(pass, "flopmeter_states", lay_out_kernels(pass, shards), false);
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    resolve(unit->state, word_at(pass, states, unit->state_offset));
    resolve(unit->shards, word_at(pass, states, unit->state_offset + shards_offset(unit->layout)));
    resolve(unit->shard_mask, ir_i64(ir, unit->layout.shards - 1));
    resolve(unit->shard_bytes, ir_i64(ir, round_to_line(unit->layout.counters) * sizeof(uint64_t)));
    resolve(unit->counter_count, ir_i64(ir, unit->layout.counters));
  }
  return states;
}

// The arena has a line for its own use, then a chunk for each replica and indirect callee that
// meet. In a closed world they can all be counted.
static void add_callee_memory(Pass *pass) {
  uint64_t callers = 0;
  uint64_t all_callees = 0;
  uint64_t largest_callee = 0;
  for (unsigned i = 0; i < pass->units->len; i++) {
    const Unit *unit = pass->units->pdata[i];
    uint64_t words = unit->is_indirect_callee ? chunk_words(unit->layout.counters) : 0;
    callers += !unit->is_indirect_callee && unit->layout.has_indirect_calls;
    all_callees += words;
    largest_callee = MAX(largest_callee, words);
  }
  uint64_t words = pass->settings.open_world
                       ? ARENA_WORDS
                       : MIN(ARENA_WORDS, LINE_WORDS + (1 + REPLICAS) * callers * all_callees);
  FIELD_VALUES(CALLEE_MEMORY_FIELDS) memory = {.arena_words = ir_i64(&pass->ir, words)};
  memory.arena = generic(pass, add_words(pass, "flopmeter_arena", words, true));
  memory.discard = generic(pass, add_words(pass, "flopmeter_discard", largest_callee, false));
  resolve(LLVMGetOperand(pass->arena, 0),
          ir_constant_global(&pass->ir, "flopmeter_callee_memory",
                             CONSTANT_OF_FIELDS(&pass->ir, memory), ADDRESS_GLOBAL));
  resolve(LLVMGetOperand(pass->running, 0),
          add_words(pass, "flopmeter_running", RUNNING_WORDS, true));
}

void finish_module(Pass *pass) {
  const Ir *ir = &pass->ir;
  LLVMValueRef states = add_states(pass);
  add_callee_memory(pass);
  Buffer table = table_encode(pass);
  FIELD_VALUES(MODULE_HEADER_FIELDS)
  fields = {.abi_version = ir_i64(ir, ABI_VERSION),
            .table = generic(pass, add_bytes(ir, "flopmeter_table", table.data, table.size)),
            .table_bytes = ir_i64(ir, table.size),
            .states = generic(pass, states),
            .footprint = ir_i64(ir, 0),
            .footprint_mask = ir_i64(ir, 0),
            .stack_percent = ir_i64(ir, 0),
            .stack_end_bytes = ir_i64(ir, 0)};
  buffer_clear(&table);
  g_autofree char *name = pass_symbol(pass, "header");
  LLVMValueRef header =
      ir_constant_global(ir, name, CONSTANT_OF_FIELDS(ir, fields), ADDRESS_GLOBAL);
  LLVMSetLinkage(header, LLVMExternalLinkage);
  LLVMSetGlobalConstant(header, false);
  LLVMSetExternallyInitialized(header, true);
  resolve(LLVMGetNamedGlobal(ir->module, "flopmeter_this_module"), header);
  llvm_keep_global(header);
  remove_dead_code(pass);
}

void set_header_word(const Pass *pass, size_t offset, uint64_t value) {
  g_autofree char *name = pass_symbol(pass, "header");
  LLVMValueRef header = LLVMGetNamedGlobal(pass->ir.module, name);
  LLVMValueRef words[sizeof(ModuleHeader) / sizeof(uint64_t)];
  for (unsigned i = 0; i < G_N_ELEMENTS(words); i++)
    words[i] = LLVMGetAggregateElement(LLVMGetInitializer(header), i);
  words[offset / sizeof(uint64_t)] = ir_i64(&pass->ir, value);
  LLVMSetInitializer(header,
                     LLVMConstStructInContext(pass->ir.context, words, G_N_ELEMENTS(words), false));
}
