// --detail: calls a probe from pass/device/detail.c at each memory request and at the end of each
// block. The ordinary counters are in place by now, so they describe the same IR as without it.
#include "emit/detail.h"
#include "abi/cpu_device.h"
#include "compiler/target.h"
#include "cost/ptx_items.h"
#include "device/detail_counters.h"
#include "emit/add.h"
#include "emit/branches.h"
#include "emit/prologue.h"
#include "units/calls.h"
#include "units/parameters.h"
#include "units/source_lines.h"
#include "units/spaces.h"
#include "units/table.h"
#include "units/traits.h"

typedef struct {
  Pass *pass;
  Unit *unit;
  const Member *member;
  LLVMValueRef instruction;
  unsigned place;
} Probing;

typedef struct {
  AccessKind kind;
  Space space; // SPACE_GENERIC if it is to be traced.
  LLVMValueRef address, bytes;
  LLVMValueRef offset; // Or NULL.
  unsigned width;
} Access;

static unsigned add_counters(Probing *probing, unsigned count) {
  unsigned first = probing->unit->layout.counters;
  probing->unit->layout.counters += count;
  return first;
}

static void book(const Probing *probing, unsigned counter, Metric metric, int64_t amount) {
  PUSH(Cost, probing->unit->costs, {.index = counter}, metric, amount, probing->place, 0);
}

static LLVMValueRef active_lanes(const Ir *ir) {
  LLVMValueRef lanes = ir_call(ir, "llvm.nvvm.activemask", ir->i32, NULL, 0);
  ir_add_attribute(ir, lanes, "convergent", 0);
  return lanes;
}

static LLVMValueRef as_integer(const Ir *ir, LLVMValueRef value) {
  if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
    return LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
  return LLVMBuildZExtOrBitCast(ir->builder, value, ir->i64, "");
}

// An atomic reads and writes its sector, but is neither a load request nor a store request.
static void probe_global(Probing *probing, const Access *access, LLVMValueRef address,
                         LLVMValueRef bytes) {
  const Ir *ir = &probing->pass->ir;
  for (AccessKind way = ACCESS_LOAD; way <= ACCESS_STORE; way++) {
    if (access->kind != way && access->kind != ACCESS_ATOMIC)
      continue;
    bool writes = way == ACCESS_STORE;
    unsigned first = add_counters(probing, GLOBAL_COUNTERS);
    LLVMValueRef counters = build_counter_address(probing->pass, probing->unit, first);
    LLVMValueRef lanes = active_lanes(ir);
    ir_call(ir, "flopmeter_global_access", ir->nothing,
            VALUES(lanes, counters, address, bytes, ir_i32(ir, access->width), ir_i32(ir, writes),
                   build_kernel_state(probing->pass, probing->unit)));
    book(probing, first + GLOBAL_NEW_SECTORS, METRIC_FOOTPRINT, SECTOR_BYTES);
    book(probing, first + GLOBAL_UNTRACED, METRIC_UNTRACED_ACCESSES, 1);
    if (access->kind == ACCESS_ATOMIC)
      continue;
    book(probing, first + GLOBAL_SECTORS, writes ? METRIC_STORE_SECTORS : METRIC_LOAD_SECTORS, 1);
    book(probing, first + GLOBAL_IDEAL_SECTORS,
         writes ? METRIC_IDEAL_STORE_SECTORS : METRIC_IDEAL_LOAD_SECTORS, 1);
  }
}

static void probe_shared(Probing *probing, const Access *access, LLVMValueRef address,
                         LLVMValueRef bytes) {
  const Ir *ir = &probing->pass->ir;
  unsigned first = add_counters(probing, SHARED_COUNTERS);
  LLVMValueRef counters = build_counter_address(probing->pass, probing->unit, first);
  LLVMValueRef lanes = active_lanes(ir);
  ir_call(ir, "flopmeter_shared_access", ir->nothing,
          VALUES(lanes, counters, address, bytes, ir_i32(ir, access->width)));
  book(probing, first + SHARED_IDEAL_PASSES, METRIC_SHARED_PASSES, 1);
  book(probing, first + SHARED_CONFLICTS, METRIC_BANK_CONFLICTS, 1);
}

static void probe_access(Probing *probing, Access access) {
  const Ir *ir = &probing->pass->ir;
  unsigned spaces = access.space == SPACE_GENERIC ? spaces_of_access(probing->pass, probing->unit,
                                                                     access.address, access.kind)
                                                  : space_bit(access.space);
  for (Space space = SPACE_GLOBAL; space <= SPACE_SHARED; space++) {
    if (!(spaces & space_bit(space)))
      continue;
    LLVMValueRef bytes = as_integer(ir, access.bytes);
    LLVMValueRef address = as_integer(ir, access.address);
    if (access.offset)
      address = LLVMBuildAdd(ir->builder, address, access.offset, "");
    if (spaces != space_bit(space)) {
      bytes = LLVMBuildSelect(ir->builder, build_space_test(probing->pass, access.address, space),
                              bytes, ir_i64(ir, 0), "");
    }
    if (space == SPACE_GLOBAL && spaces & space_bit(SPACE_PARAMETER)) {
      bytes = LLVMBuildSelect(ir->builder,
                              build_space_test(probing->pass, access.address, SPACE_PARAMETER),
                              ir_i64(ir, 0), bytes, "");
    }
    (space == SPACE_GLOBAL ? probe_global : probe_shared)(probing, &access, address, bytes);
  }
}

static unsigned argument_alignment(LLVMValueRef call, unsigned index) {
  return MIN(ir_argument_alignment(call, index), WIDEST_ACCESS_BYTES);
}

// The backend splits what is wider than its alignment.
static void probe_typed(Probing *probing, AccessKind kind, unsigned address_operand,
                        LLVMValueRef value) {
  const Ir *ir = &probing->pass->ir;
  uint64_t bytes = LLVMStoreSizeOfType(ir->layout, LLVMTypeOf(value));
  unsigned alignment = LLVMIsACallInst(probing->instruction)
                           ? argument_alignment(probing->instruction, address_operand)
                           : LLVMGetAlignment(probing->instruction);
  unsigned width = MIN(MIN(alignment, WIDEST_ACCESS_BYTES), 1u << (g_bit_storage(bytes) - 1));
  probe_access(probing,
               (Access){kind, SPACE_GENERIC, LLVMGetOperand(probing->instruction, address_operand),
                        ir_i64(ir, bytes), NULL, width});
}

static void probe_copy(Probing *probing, bool has_source) {
  LLVMValueRef call = probing->instruction;
  LLVMValueRef length = LLVMGetOperand(call, 2);
  unsigned width = MIN(argument_alignment(call, 0), argument_alignment(call, has_source));
  if (has_source) {
    probe_access(probing, (Access){ACCESS_LOAD, SPACE_GENERIC, LLVMGetOperand(call, 1), length,
                                   NULL, width});
  }
  probe_access(probing,
               (Access){ACCESS_STORE, SPACE_GENERIC, LLVMGetOperand(call, 0), length, NULL, width});
}

static void probe_arguments(Probing *probing) {
  const Ir *ir = &probing->pass->ir;
  LLVMValueRef call = probing->instruction;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMTypeRef structure = by_value_argument_type(call, i);
    if (structure) {
      probe_access(probing, (Access){ACCESS_LOAD, SPACE_GENERIC, LLVMGetOperand(call, i),
                                     ir_i64(ir, LLVMStoreSizeOfType(ir->layout, structure)), NULL,
                                     argument_alignment(call, i)});
    }
  }
}

// `bytes` for the lanes below `limit`, and 0 for the others.
static LLVMValueRef for_first_lanes(const Ir *ir, LLVMValueRef bytes, uint64_t limit) {
  LLVMValueRef takes_part = LLVMBuildICmp(ir->builder, LLVMIntULT,
                                          ir_special_register(ir, "laneid"), ir_i64(ir, limit), "");
  return LLVMBuildSelect(ir->builder, takes_part, bytes, ir_i64(ir, 0), "");
}

// PTX leaves open which lane moves which part of a tile. Here the tile is cut into pieces of up to
// 16 bytes, and eight lanes in a row take the same piece of eight lines, as ldmatrix does.
static void probe_tile(Probing *probing, Access access, const PtxTile *tile, LLVMValueRef stride) {
  enum { LINES_AT_ONCE = 8 };

  const Ir *ir = &probing->pass->ir;
  LLVMBuilderRef builder = ir->builder;
  unsigned pieces = tile->line_elements * tile->element_bits / 8 / access.width;
  LLVMValueRef band_lines = ir_i64(ir, MIN(tile->lines, LINES_AT_ONCE));
  LLVMValueRef stride_bytes =
      LLVMBuildUDiv(builder, LLVMBuildMul(builder, stride, ir_i64(ir, tile->element_bits), ""),
                    ir_i64(ir, 8), "");
  for (unsigned first = 0; first < tile->lines * pieces; first += WARP_SIZE) {
    LLVMValueRef index =
        LLVMBuildAdd(builder, ir_special_register(ir, "laneid"), ir_i64(ir, first), "");
    LLVMValueRef group = LLVMBuildUDiv(builder, index, band_lines, "");
    LLVMValueRef band = LLVMBuildUDiv(builder, group, ir_i64(ir, pieces), "");
    LLVMValueRef piece = LLVMBuildURem(builder, group, ir_i64(ir, pieces), "");
    LLVMValueRef line = LLVMBuildAdd(builder, LLVMBuildMul(builder, band, band_lines, ""),
                                     LLVMBuildURem(builder, index, band_lines, ""), "");
    LLVMValueRef place =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, line, stride_bytes, ""),
                     LLVMBuildMul(builder, piece, ir_i64(ir, access.width), ""), "");
    Access request = access;
    request.offset = LLVMBuildAdd(builder, access.offset, place, "");
    request.bytes = for_first_lanes(ir, access.bytes, tile->lines * pieces - first);
    probe_access(probing, request);
  }
}

// A copy that reads less than it writes still makes requests as wide as it writes.
static unsigned request_width(const PtxCall *call, const PtxItem *item) {
  const PtxCharge *charge = &item->charge;
  uint64_t bytes = ptx_cost(call->program, item->statement).charges[0].amount;
  if (charge->layout == LAYOUT_ROWS)
    bytes = MATRIX_ROW_BYTES;
  if (charge->layout == LAYOUT_TILE)
    bytes = charge->tile.line_elements * charge->tile.element_bits / 8;
  return CLAMP(bytes, 1, WIDEST_ACCESS_BYTES);
}

static void probe_ptx_item(Probing *probing, const PtxCall *call, const PtxItem *item) {
  const Ir *ir = &probing->pass->ir;
  const PtxCharge *charge = &item->charge;
  Access access = {.kind = charge->access,
                   .space = charge->space,
                   .address = item->address,
                   .offset = ir_i64(ir, charge->address->value),
                   .width = request_width(call, item)};
  access.bytes = ir_i64(ir, charge->layout == LAYOUT_PER_THREAD ? charge->amount : access.width);
  if (item->times)
    access.bytes = LLVMBuildMul(ir->builder, access.bytes, as_integer(ir, item->times), "");
  if (charge->layout == LAYOUT_ROWS)
    access.bytes = for_first_lanes(ir, access.bytes, charge->amount * WARP_SIZE / MATRIX_ROW_BYTES);
  if (charge->layout != LAYOUT_TILE) {
    probe_access(probing, access);
    return;
  }
  const PtxOperand *stride = charge->tile.stride;
  LLVMValueRef elements = ir_i64(ir, stride ? stride->value : charge->tile.line_elements);
  if (stride && stride->name)
    elements = as_integer(ir, ptx_call_argument(call, stride));
  probe_tile(probing, access, &charge->tile, elements);
}

// These probes come after the call, since they may need values that it computes.
static void probe_ptx(Probing *probing) {
  Pass *pass = probing->pass;
  g_autoptr(PtxCall) call = pass_read_ptx(pass, probing->instruction);
  if (!call->program || g_str_has_prefix(ir_asm_or_intrinsic(call->call), OWN_MARKER))
    return;
  LLVMValueRef next = LLVMGetNextInstruction(call->call);
  g_hash_table_remove(pass->pointer_spaces, call->call);
  g_autoptr(GArray) items = list_ptx_items(&pass->ir, call, FOR_TRACING);
  LLVMPositionBuilderBefore(pass->ir.builder, next);
  FOR_EACH (PtxItem, item, items) {
    probe_ptx_item(probing, call, item);
  }
}

static void probe_block_end(Probing *probing, unsigned size) {
  const Ir *ir = &probing->pass->ir;
  unsigned first = add_counters(probing, BLOCK_COUNTERS);
  LLVMValueRef counters = build_counter_address(probing->pass, probing->unit, first);
  LLVMValueRef target = build_branch_target(ir, probing->instruction);
  ir_call(ir, "flopmeter_block_end", ir->nothing, VALUES(active_lanes(ir), counters, target));
  book(probing, first + BLOCK_WARPS, METRIC_WARP_OPERATIONS, size);
  book(probing, first + BLOCK_WARPS, METRIC_LANE_OPERATIONS, (int64_t)size * WARP_SIZE);
  book(probing, first + BLOCK_IDLE_LANES, METRIC_LANE_OPERATIONS, -(int64_t)size);
  if (LLVMGetNumSuccessors(probing->instruction) < 2)
    return;
  book(probing, first + BLOCK_WARPS, METRIC_WARP_BRANCHES, 1);
  book(probing, first + BLOCK_DIVERGENT, METRIC_DIVERGENT_BRANCHES, 1);
}

static bool is_counter_add(LLVMValueRef instruction) {
  return g_str_has_prefix(ir_asm_or_intrinsic(instruction), ADD_MARKER);
}

static void audit_add(Probing *probing) {
  const Ir *ir = &probing->pass->ir;
  unsigned counter = add_counters(probing, 1);
  LLVMValueRef address = build_counter_address(probing->pass, probing->unit, counter);
  ir_call(ir, "flopmeter_audit_add", ir->nothing,
          VALUES(active_lanes(ir), address, LLVMGetOperand(probing->instruction, 1)));
  PUSH(Cost, probing->unit->costs, {.index = counter}, METRIC_BLOCK_RUNS, 1, probing->place,
       table_string(probing->pass, "counter_adds"));
}

static void probe_call(Probing *probing) {
  probe_arguments(probing);
  // The CPU device brings lanes together at activemask, which it must do before they enter a
  // callee.
  if (probing->pass->options.cpu || probing->pass->lifted)
    active_lanes(&probing->pass->ir);
}

// Of lifted code, only the statements are.
static bool is_operation(const Pass *pass, LLVMValueRef instruction) {
  return pass->lifted ? lifted_statement(pass->lifted, instruction) != NULL
                      : !LLVMIsAPHINode(instruction);
}

static void probe_instruction(Probing *probing, unsigned block_size) {
  LLVMValueRef instruction = probing->instruction;
  CallKind call = call_kind(probing->pass, instruction);
  if (!LLVMIsATerminatorInst(instruction) && !is_operation(probing->pass, instruction))
    return;
  if (LLVMIsALoadInst(instruction))
    probe_typed(probing, ACCESS_LOAD, 0, instruction);
  else if (LLVMIsAStoreInst(instruction))
    probe_typed(probing, ACCESS_STORE, 1, LLVMGetOperand(instruction, 0));
  else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
    probe_typed(probing, ACCESS_ATOMIC, 0, LLVMGetOperand(instruction, 1));
  else if (LLVMIsAMemIntrinsic(instruction))
    probe_copy(probing, !LLVMIsAMemSetInst(instruction));
  else if (ir_calls(instruction, "llvm.masked.load"))
    probe_typed(probing, ACCESS_LOAD, 0, instruction);
  else if (ir_calls(instruction, "llvm.masked.store"))
    probe_typed(probing, ACCESS_STORE, 1, LLVMGetOperand(instruction, 0));
  else if (call == CALL_PTX)
    probe_ptx(probing);
  else if (LLVMIsATerminatorInst(instruction) && !LLVMIsAUnreachableInst(instruction))
    probe_block_end(probing, block_size);
  else if ((call == CALL_DIRECT || call == CALL_OPEN) && !ir_calls(instruction, "flopmeter_"))
    probe_call(probing);
}

static void for_each_member(Pass *pass, void (*visit)(Probing *, GHashTable *), GHashTable *sizes) {
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    for (unsigned j = 0; j < unit->members->len; j++)
      visit(&(Probing){pass, unit, unit->members->pdata[j]}, sizes);
  }
}

static void measure_member(Probing *probing, GHashTable *sizes) {
  FOR_EACH_BLOCK (block, probing->member->function) {
    unsigned size = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
      size += is_operation(probing->pass, instruction);
    }
    g_hash_table_insert(sizes, block, GUINT_TO_POINTER(size));
  }
}

GHashTable *measure_blocks(Pass *pass) {
  GHashTable *sizes = g_hash_table_new(NULL, NULL);
  for_each_member(pass, measure_member, sizes);
  return sizes;
}

static void probe_member(Probing *probing, GHashTable *sizes) {
  FOR_EACH_BLOCK (block, probing->member->function) {
    if (g_hash_table_contains(probing->pass->bare_blocks, block))
      continue;
    unsigned size = GPOINTER_TO_UINT(g_hash_table_lookup(sizes, block));
    FOR_EACH_INSTRUCTION (instruction, block) {
      // Blocks without a size are our own.
      bool is_add = is_counter_add(instruction);
      if (is_add ? !probing->pass->options.audit : size == 0 || LLVMIsAPHINode(instruction))
        continue;
      probing->instruction = instruction;
      probing->place =
          table_place(probing->pass, place_of(probing->pass, probing->member, instruction));
      LLVMPositionBuilderBefore(probing->pass->ir.builder, instruction);
      if (is_add)
        audit_add(probing);
      else
        probe_instruction(probing, size);
    }
  }
}

static void inline_probes(Probing *probing, GHashTable *sizes G_GNUC_UNUSED) {
  if (!unit_has(probing->unit, FORBIDS_CALLS))
    return;
  FOR_EACH_BLOCK (block, probing->member->function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (ir_calls(instruction, "flopmeter_"))
        ir_add_attribute(&probing->pass->ir, instruction, "alwaysinline", 0);
    }
  }
}

// A request is an access as the backend will merge it, so its merging is done here first.
static void merge_accesses(Pass *pass) {
  LLVMTargetMachineRef machine = target_machine(pass->ir.module, &pass->settings);
  g_autofree char *problem = ir_run_passes(pass->ir.module,
                                           "function(infer-address-spaces,separate-const-offset-"
                                           "from-gep,early-cse,load-store-vectorizer)",
                                           machine);
  LLVMDisposeTargetMachine(machine);
  if (problem)
    pass_fail(pass, "cannot prepare for --detail: %s", problem);
  g_hash_table_remove_all(pass->pointer_spaces);
}

void add_detail_probes(Pass *pass, GHashTable *block_sizes) {
  if (!pass->lifted)
    merge_accesses(pass);
  for_each_member(pass, probe_member, block_sizes);
  for_each_member(pass, inline_probes, NULL);
  if (!pass->lifted) // Otherwise that is done in the text.
    g_free(ir_run_passes(pass->ir.module, "always-inline", NULL));
}
