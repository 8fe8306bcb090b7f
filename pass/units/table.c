// Strings and places are stored once each, and equal costs are merged.
#include "units/table.h"
#include "compiler/names.h"
#include "profile/encoding.h"
#include "units/arguments.h"
#include "units/traits.h"
#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

static unsigned hash_place(const void *place) {
  return (unsigned)hash_bytes(HASH_SEED, place, sizeof(Place));
}

static int same_place(const void *a, const void *b) {
  return !memcmp(a, b, sizeof(Place));
}

void table_open(Pass *pass) {
  pass->strings = g_ptr_array_new_with_free_func(g_free);
  pass->string_indices = g_hash_table_new(g_str_hash, g_str_equal);
  pass->places = NEW_ARRAY(Place);
  pass->place_indices = g_hash_table_new_full(hash_place, same_place, g_free, NULL);
  table_string(pass, "");
}

void table_close(Pass *pass) {
  g_hash_table_unref(pass->place_indices);
  g_array_unref(pass->places);
  g_hash_table_unref(pass->string_indices);
  g_ptr_array_unref(pass->strings);
}

unsigned table_string(Pass *pass, const char *text) {
  void *index;
  if (g_hash_table_lookup_extended(pass->string_indices, text, NULL, &index))
    return GPOINTER_TO_UINT(index);
  char *copy = g_strdup(text);
  g_hash_table_insert(pass->string_indices, copy, GUINT_TO_POINTER(pass->strings->len));
  g_ptr_array_add(pass->strings, copy);
  return pass->strings->len - 1;
}

unsigned table_demangled(Pass *pass, const char *symbol) {
  g_autofree char *name = demangle_symbol(symbol);
  return table_string(pass, name);
}

unsigned table_place(Pass *pass, Place place) {
  void *index;
  if (g_hash_table_lookup_extended(pass->place_indices, &place, NULL, &index))
    return GPOINTER_TO_UINT(index);
  g_hash_table_insert(pass->place_indices, g_memdup2(&place, sizeof place),
                      GUINT_TO_POINTER(pass->places->len));
  g_array_append_val(pass->places, place);
  return pass->places->len - 1;
}

Count table_counter(Unit *unit) {
  return (Count){.index = unit->layout.counters++};
}

Count table_sum(Unit *unit, const GArray *terms) {
  if (terms->len == 1 && !AT(Term, terms, 0)->negative)
    return AT(Term, terms, 0)->count;
  g_array_append_val(unit->sum_lengths, terms->len);
  g_array_append_vals(unit->terms, terms->data, terms->len);
  return (Count){.index = unit->sum_lengths->len - 1, .is_sum = true};
}

static int compare_costs(const void *left, const void *right) {
  const Cost *a = left;
  const Cost *b = right;
  const unsigned keys[][2] = {{a->count.is_sum, b->count.is_sum},
                              {a->count.index, b->count.index},
                              {a->place, b->place},
                              {a->metric, b->metric},
                              {a->label, b->label}};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

static void merge_costs(GArray *costs) {
  g_array_sort(costs, compare_costs);
  unsigned kept = 0;
  FOR_EACH (Cost, cost, costs) {
    if (kept > 0 && !compare_costs(cost, AT(Cost, costs, kept - 1)))
      AT(Cost, costs, kept - 1)->amount += cost->amount;
    else
      *AT(Cost, costs, kept++) = *cost;
  }
  g_array_set_size(costs, kept);
}

// Kernels are always visible to the host, so only their mangled names show that they are static or
// in an unnamed namespace.
static bool is_file_local_symbol(const char *symbol) {
  if (!g_str_has_prefix(symbol, "_Z"))
    return false;
  char *at = (char *)symbol + strlen("_Z");
  if (*at == 'N') {
    for (at++; g_ascii_isdigit(*at);) {
      size_t length = g_ascii_strtoull(at, &at, 10);
      at += strnlen(at, length);
    }
  }
  return *at == 'L' || strstr(symbol, "_GLOBAL__N_");
}

// In whole programs nvcc does not mark a template's instances as such.
static bool may_be_in_other_files(const Pass *pass, LLVMValueRef function) {
  g_autofree char *name = pass->lifted ? short_name(ir_name(function)) : NULL;
  return LLVMGetComdat(function) || (name && g_str_has_suffix(name, ">"));
}

static unsigned unit_flags(const Pass *pass, const Unit *unit) {
  unsigned flags = 0;
  if (unit->is_indirect_callee)
    flags |= UNIT_INDIRECT_CALLEE;
  if (may_be_in_other_files(pass, unit->root) && !is_file_local_symbol(ir_name(unit->root)))
    flags |= UNIT_SHARED_DEFINITION;
  if (unit_has(unit, READS_SHARED_SIZE))
    flags |= UNIT_READS_SHARED_SIZE;
  return flags;
}

static UnitDraft draft_unit(Pass *pass, Unit *unit) {
  merge_costs(unit->costs);
  UnitDraft draft = {.flags = unit_flags(pass, unit),
                     .id = unit->id,
                     .state_offset = unit->state_offset,
                     .layout = unit->layout,
                     .sum_lengths = (const unsigned *)unit->sum_lengths->data,
                     .sum_count = unit->sum_lengths->len,
                     .terms = (const Term *)unit->terms->data,
                     .costs = (const Cost *)unit->costs->data,
                     .cost_count = unit->costs->len};
  draft.symbol = table_string(pass, ir_name(unit->root));
  draft.name = table_demangled(pass, ir_name(unit->root));
  g_assert(unit->layout.arguments == unit->arguments->len);
  for (unsigned i = 0; i < unit->arguments->len; i++) {
    const RecordedArgument *argument = AT(RecordedArgument, unit->arguments, i);
    draft.arguments[i] = (ArgumentDraft){ir_parameter_index(argument->parameter), argument->kind,
                                         table_string(pass, ir_name(argument->parameter))};
  }
  return draft;
}

static unsigned build_flags(const Pass *pass) {
  return (pass->options.detail ? BUILD_DETAIL : 0) |
         (pass->options.source_level ? BUILD_SOURCE_LEVEL : 0) |
         (pass->lifted ? BUILD_PTX_LEVEL : 0) | (pass->settings.open_world ? BUILD_OPEN_WORLD : 0);
}

Buffer table_encode(Pass *pass) {
  size_t length;
  const char *file = LLVMGetSourceFileName(pass->ir.module, &length);
  g_autofree char *source = g_canonicalize_filename(file, NULL);
  TableDraft draft = {.build = build_flags(pass),
                      .architecture = pass->architecture,
                      .places = (const Place *)pass->places->data,
                      .place_count = pass->places->len};
  draft.source = table_string(pass, source);
  draft.compiler = table_string(pass, pass->settings.compiler);
  draft.flags = table_string(pass, pass->settings.flags);
  g_autofree UnitDraft *units = g_new(UnitDraft, pass->units->len);
  for (unsigned i = 0; i < pass->units->len; i++)
    units[i] = draft_unit(pass, pass->units->pdata[i]);
  draft.units = units;
  draft.unit_count = pass->units->len;
  // Only now, since all of the above added strings.
  draft.strings = (const char *const *)pass->strings->pdata;
  draft.string_count = pass->strings->len;

  Buffer encoded = {0};
  table_write(&encoded, &draft);
  if (encoded.failed)
    pass_fail(pass, "out of memory for the cost table");
  return encoded;
}
