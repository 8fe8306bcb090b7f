// The writer of cost tables; runtime/table.c is their reader.
#include "units/table.h"
#include "compiler/names.h"
#include "profile/encoding.h"
#include "units/arguments.h"
#include <llvm-c/Comdat.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

static unsigned hash_place(const void *place) {
  return (unsigned)hash_bytes(HASH_SEED, place, sizeof(Place));
}
static int same_place(const void *a, const void *b) { return !memcmp(a, b, sizeof(Place)); }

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

Count table_counter(Unit *unit) { return (Count){.index = unit->shape.counters++}; }

Count table_sum(Unit *unit, const GArray *terms) {
  if (terms->len == 1 && !AT(Term, terms, 0)->negative) return AT(Term, terms, 0)->count;
  g_array_append_val(unit->sum_lengths, terms->len);
  g_array_append_vals(unit->terms, terms->data, terms->len);
  return (Count){.index = unit->sum_lengths->len - 1, .is_sum = true};
}

static void put(GByteArray *out, uint64_t value) {
  uint8_t bytes[MAX_VARINT_BYTES];
  g_byte_array_append(out, bytes, encode_varint(bytes, value));
}

static uint64_t count_number(const Unit *unit, Count count) {
  return count.index + (count.is_sum ? unit->shape.counters : 0);
}

static int compare_costs(const void *left, const void *right) {
  const Cost *a = left, *b = right;
  const unsigned keys[][2] = {{a->count.is_sum, b->count.is_sum},
                              {a->count.index, b->count.index},
                              {a->place, b->place},
                              {a->metric, b->metric},
                              {a->label, b->label}};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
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
  if (!g_str_has_prefix(symbol, "_Z")) return false;
  char *at = (char *)symbol + strlen("_Z");
  if (*at == 'N')
    for (at++; g_ascii_isdigit(*at);) {
      size_t length = g_ascii_strtoull(at, &at, 10);
      at += strnlen(at, length);
    }
  return *at == 'L' || strstr(symbol, "_GLOBAL__N_");
}

static void put_unit(Pass *pass, GByteArray *out, Unit *unit) {
  const char *symbol = ir_name(unit->root);
  bool shared = LLVMGetComdat(unit->root) && !is_file_local_symbol(symbol);
  put(out, (unit->is_guest ? UNIT_GUEST : 0) | (shared ? UNIT_SHARED_DEFINITION : 0) |
               (unit->reads_shared_size ? UNIT_READS_SHARED_SIZE : 0));
  put(out, table_string(pass, symbol));
  put(out, table_demangled(pass, symbol));
  put(out, unit->id);
  put(out, unit->state_offset);
  put(out, unit->shape.counters);
  put(out, unit->shape.shards);
  put(out, unit->shape.hosts_guests);

  put(out, unit->arguments->len);
  FOR_EACH (RecordedArgument, argument, unit->arguments) {
    put(out, ir_parameter_index(argument->parameter));
    put(out, argument->kind);
    put(out, table_string(pass, ir_name(argument->parameter)));
  }

  put(out, unit->sum_lengths->len);
  unsigned next_term = 0;
  FOR_EACH (unsigned, length, unit->sum_lengths) {
    put(out, *length);
    for (unsigned i = 0; i < *length; i++) {
      const Term *term = AT(Term, unit->terms, next_term++);
      put(out, count_number(unit, term->count) << 1 | term->negative);
    }
  }

  merge_costs(unit->costs);
  put(out, unit->costs->len);
  FOR_EACH (Cost, cost, unit->costs) {
    put(out, count_number(unit, cost->count));
    put(out, cost->metric);
    put(out, zigzag(cost->amount));
    put(out, cost->place);
    put(out, cost->label);
  }
}

GByteArray *table_encode(Pass *pass) {
  g_autoptr(GByteArray) body = g_byte_array_new();
  size_t length;
  const char *file = LLVMGetSourceFileName(pass->ir.module, &length);
  g_autofree char *source = g_canonicalize_filename(file, NULL);
  put(body, (pass->options.detail ? BUILD_DETAIL : 0) |
                (pass->options.source_level ? BUILD_SOURCE_LEVEL : 0) |
                (pass->invocation.open_world ? BUILD_OPEN_WORLD : 0));
  put(body, pass->architecture);
  put(body, table_string(pass, source));
  put(body, table_string(pass, "clang " LLVM_VERSION_STRING));
  put(body, table_string(pass, pass->invocation.flags));
  put(body, pass->places->len);
  FOR_EACH (Place, place, pass->places) {
    put(body, place->file);
    put(body, place->line);
    put(body, place->function);
    put(body, place->library_function);
  }
  put(body, pass->units->len);
  for (unsigned i = 0; i < pass->units->len; i++) put_unit(pass, body, pass->units->pdata[i]);

  GByteArray *table = g_byte_array_new();
  put(table, pass->strings->len);
  for (unsigned i = 0; i < pass->strings->len; i++)
    g_byte_array_append(table, pass->strings->pdata[i], strlen(pass->strings->pdata[i]) + 1);
  return g_byte_array_append(table, body->data, body->len);
}
