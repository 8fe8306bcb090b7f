// Each kernel gets private copies of all that it calls directly, so that a callee's counters are
// the kernel's own. What remains reachable otherwise becomes an indirect callee.
#include "units/units.h"
#include "profile/encoding.h"
#include "units/arguments.h"
#include "units/calls.h"
#include "units/source_lines.h"
#include "units/spaces.h"
#include "units/table.h"
#include "units/traits.h"
#include <llvm-c/Comdat.h>
#include <string.h>

static void member_free(Member *member) {
  g_array_unref(member->calls);
  g_free(member);
}

static Member *member_new(Pass *pass, LLVMValueRef function, const char *symbol) {
  Member *member = g_new(Member, 1);
  *member = (Member){
      .function = function, .name = table_demangled(pass, symbol), .calls = NEW_ARRAY(Term)};
  g_hash_table_insert(pass->members, function, member);
  return member;
}

static Unit *unit_new(Pass *pass, LLVMValueRef root, bool is_indirect_callee) {
  g_autofree char *module = pass_symbol(pass, "unit");
  const char *symbol = ir_name(root);
  uint64_t hash = hash_bytes(hash_bytes(HASH_SEED, module, strlen(module)), symbol, strlen(symbol));
  Unit *unit = g_new(Unit, 1);
  *unit = (Unit){.root = root,
                 .is_indirect_callee = is_indirect_callee,
                 .id = hash >> ARENA_LINE_BITS | 1,
                 .members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free),
                 .arguments = is_indirect_callee ? NEW_ARRAY(RecordedArgument)
                                                 : find_recorded_arguments(root),
                 .layout.counters = ENTRY_COUNTER + 1,
                 .sum_lengths = NEW_ARRAY(unsigned),
                 .terms = NEW_ARRAY(Term),
                 .costs = NEW_ARRAY(Cost)};
  g_ptr_array_add(pass->units, unit);
  return unit;
}

void unit_free(Unit *unit) {
  g_ptr_array_unref(unit->members);
  g_array_unref(unit->arguments);
  g_array_unref(unit->sum_lengths);
  g_array_unref(unit->terms);
  g_array_unref(unit->costs);
  g_free(unit);
}

bool calls_indirect_callee(Pass *pass, const Unit *unit, LLVMValueRef instruction) {
  CallKind kind = call_kind(pass, instruction);
  return kind == CALL_OPEN || (kind == CALL_DIRECT && unit->is_indirect_callee);
}

static GPtrArray *direct_calls(Pass *pass, LLVMValueRef function) {
  GPtrArray *calls = g_ptr_array_new();
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      if (call_kind(pass, instruction) == CALL_DIRECT)
        g_ptr_array_add(calls, instruction);
    }
  }
  return calls;
}

// Library code is copied once for each of the user's lines that calls it, so it can be booked
// there.
static Place calling_line(Pass *pass, const Member *caller, LLVMValueRef call) {
  Place place = place_of(pass, caller, call);
  if (!place.file || !is_library_function(pass, ir_callee(call)))
    return (Place){0};
  if (!caller->called_from.file && is_library_function(pass, caller->function))
    return (Place){0};
  if (!place.library_function)
    place.library_function = table_demangled(pass, ir_name(ir_callee(call)));
  return place;
}

static Member *copy_function(Pass *pass, LLVMValueRef original) {
  LLVMValueRef copy = llvm_clone_function(original);
  LLVMSetLinkage(copy, LLVMInternalLinkage);
  LLVMSetComdat(copy, NULL);
  if (pass->lifted) { // LLVM only adds digits, and a register in the text might have that name.
    g_autofree char *name = g_strconcat(ir_name(original), ".copy", NULL);
    LLVMSetValueName2(copy, name, strlen(name));
  }
  return member_new(pass, copy, ir_name(original));
}

typedef struct {
  Member *member;
  GPtrArray *calls;
  unsigned next;
} Frame;

// A depth-first search, whose reversed postorder puts callers first.
static void gather_members(Pass *pass, Unit *unit) {
  g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) path = NEW_ARRAY(Frame);
  PUSH(Frame, path, member_new(pass, unit->root, ir_name(unit->root)),
       direct_calls(pass, unit->root), 0);
  while (path->len > 0) {
    Frame *frame = AT(Frame, path, path->len - 1);
    if (frame->next == frame->calls->len) {
      g_ptr_array_add(unit->members, frame->member);
      g_hash_table_add(finished, frame->member);
      g_ptr_array_unref(frame->calls);
      g_array_set_size(path, path->len - 1);
      continue;
    }
    LLVMValueRef call = frame->calls->pdata[frame->next++];
    Place line = calling_line(pass, frame->member, call);
    g_autofree char *key =
        g_strdup_printf("%p %u", (void *)ir_callee(call), table_place(pass, line));
    Member *callee = g_hash_table_lookup(copies, key);
    if (!callee) {
      callee = copy_function(pass, ir_callee(call));
      callee->called_from = line;
      g_hash_table_insert(copies, g_steal_pointer(&key), callee);
      PUSH(Frame, path, callee, direct_calls(pass, callee->function), 0);
    } else if (!g_hash_table_contains(finished, callee)) {
      callee->is_recursive = true;
    }
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, callee->function);
  }
  for (void **low = unit->members->pdata, **high = low + unit->members->len - 1; low < high;
       low++, high--) {
    void *swapped = *low;
    *low = *high;
    *high = swapped;
  }
}

static void gather_indirect_callees(Pass *pass) {
  g_autoptr(GPtrArray) indirect_callees = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    if (LLVMIsDeclaration(function) || g_hash_table_contains(pass->members, function))
      continue;
    bool visible = pass->settings.open_world && !ir_is_file_local(function);
    if ((visible || ir_is_address_taken(function)) && g_hash_table_add(seen, function))
      g_ptr_array_add(indirect_callees, function);
  }
  for (unsigned i = 0; i < indirect_callees->len; i++) {
    LLVMValueRef indirect_callee = indirect_callees->pdata[i];
    Member *member = member_new(pass, indirect_callee, ir_name(indirect_callee));
    member->is_indirect_callee = true;
    g_ptr_array_add(unit_new(pass, indirect_callee, true)->members, member);
    g_autoptr(GPtrArray) calls = direct_calls(pass, indirect_callee);
    for (unsigned j = 0; j < calls->len; j++)
      if (g_hash_table_add(seen, ir_callee(calls->pdata[j])))
        g_ptr_array_add(indirect_callees, ir_callee(calls->pdata[j]));
  }
}

// Counted code acts as a warp, and writes memory, though none that the program can see. The rest of
// what its attributes say still holds, and lets the backend move the program's loads as before.
static void correct_attributes(Pass *pass, Unit *unit, LLVMValueRef function) {
  ir_admit_side_effects(&pass->ir, function);
  FOR_EACH_BLOCK (block, function) {
    FOR_EACH_INSTRUCTION (instruction, block) {
      CallKind kind = call_kind(pass, instruction);
      if (kind != CALL_DIRECT && kind != CALL_OPEN)
        continue;
      unit->layout.has_indirect_calls |= calls_indirect_callee(pass, unit, instruction);
      ir_admit_side_effects(&pass->ir, instruction);
      if (ir_callee(instruction))
        ir_admit_side_effects(&pass->ir, ir_callee(instruction));
    }
  }
}

// Units outlive this even if nothing refers to them.
void remove_dead_code(Pass *pass) {
  g_autoptr(GArray) linkages = NEW_ARRAY(LLVMLinkage);
  for (unsigned i = 0; i < pass->units->len; i++) {
    LLVMValueRef root = ((Unit *)pass->units->pdata[i])->root;
    PUSH(LLVMLinkage, linkages, LLVMGetLinkage(root));
    LLVMSetLinkage(root, LLVMExternalLinkage);
  }
  g_free(ir_run_passes(pass->ir.module, "globaldce", NULL));
  for (unsigned i = 0; i < pass->units->len; i++)
    LLVMSetLinkage(((Unit *)pass->units->pdata[i])->root, *AT(LLVMLinkage, linkages, i));
}

void form_units(Pass *pass) {
  FOR_EACH_FUNCTION (function, pass->ir.module) {
    if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
      unit_new(pass, function, false);
  }
  unsigned kernels = pass->units->len;
  for (unsigned i = 0; i < kernels; i++)
    gather_members(pass, pass->units->pdata[i]);

  remove_dead_code(
      pass); // Originals that only kernels called must not be taken for indirect callees.
  gather_indirect_callees(pass);

  unsigned module_spaces = spaces_of_module(pass);
  for (unsigned i = 0; i < pass->units->len; i++) {
    Unit *unit = pass->units->pdata[i];
    find_traits(pass, unit);
    for (unsigned j = 0; j < unit->members->len; j++) {
      const Member *member = unit->members->pdata[j];
      correct_attributes(pass, unit, member->function);
    }
    unit->spaces = spaces_of_unit(unit, module_spaces);
  }
}
