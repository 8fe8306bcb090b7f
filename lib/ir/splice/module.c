// Copies the file, and writes each function as often as the module has copies of it. Those follow the
// original, and are declared wherever it is, so that each sees the names that it saw.
#include "splice/splicer.h"
#include <stdio.h>
#include <string.h>

typedef struct {
  LLVMValueRef original; // NULL if it is gone.
  GPtrArray *copies;
} Versions;

static void free_versions(void *versions) {
  g_ptr_array_unref(((Versions *)versions)->copies);
  g_free(versions);
}

// By the name of each function that the text defines.
static GHashTable *find_versions(const Lifted *lifted, LLVMModuleRef module) {
  GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_versions);
  const GPtrArray *sources = lifted->program->functions;
  for (unsigned i = 1; i < sources->len; i++) {
    const PtxFunction *source = sources->pdata[i];
    Versions none = {NULL, g_ptr_array_new()};
    g_hash_table_insert(by_name, (char *)ptx_operand(source->header, 0)->name,
                        g_memdup2(&none, sizeof none));
  }
  FOR_EACH_FUNCTION (function, module) {
    const PtxStatement *header = lifted_header(lifted, function);
    if (!header || LLVMIsDeclaration(function) ||
        LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage) {
      continue;
    }
    const char *name = ptx_operand(header, 0)->name;
    Versions *versions = g_hash_table_lookup(by_name, name);
    if (!strcmp(ir_name(function), name))
      versions->original = function;
    else
      g_ptr_array_add(versions->copies, function);
  }
  return by_name;
}

static void append_range(Splicer *splicer, unsigned start, unsigned end) {
  g_string_append_len(splicer->out, splicer->lifted->text + start, end - start);
}

// A copy is private to the file.
static void write_copy_header(Splicer *splicer, const PtxStatement *header, LLVMValueRef copy) {
  const char *text = splicer->lifted->text;
  const PtxOperand *name = ptx_operand(header, 0);
  const GArray *results = header->signature->results;
  g_string_append(splicer->out, "\n.func ");
  if (results->len > 0) {
    unsigned start = AT(PtxStatement, results, 0)->offset;
    g_string_append_printf(splicer->out, "(.%.*s", (int)(name->offset - start), text + start);
  }
  g_autofree char *spelled = ir_name_in_ptx(copy);
  g_string_append(splicer->out, spelled);
  append_range(splicer, name->offset + strlen(name->name), header->end);
}

static void write_register_limit(Splicer *splicer, const PtxStatement *header,
                                 LLVMValueRef function) {
  unsigned limit = ir_number_attribute(function, MOST_REGISTERS_ATTRIBUTE, 0);
  if (!limit)
    return;
  FOR_EACH (PtxStatement, directive, header->signature->directives) {
    if (!ptx_declares(directive, "maxnreg") || directive->operands->len == 0)
      continue;
    limit = MIN(limit, ptx_operand(directive, 0)->value);
    skip_text(splicer, directive->offset, directive->end);
  }
  copy_text(splicer, header->end);
  g_string_append_printf(splicer->out, ".maxnreg %u\n", limit);
}

// All copies of a function must share its variables, so those go before it.
static void move_variables_out(Splicer *splicer) {
  for (const PtxStatement *at = splicer->source->body; at < splicer->source->end; at++) {
    if (at->kind == PTX_DECLARATION &&
        (ptx_declares(at, "shared") || ptx_declares(at, "global") || ptx_declares(at, "const"))) {
      append_range(splicer, at->offset, at->end);
      g_string_append_c(splicer->out, '\n');
      g_ptr_array_add(splicer->moved, (void *)at);
    }
  }
}

static void write_definitions(Splicer *splicer, const PtxFunction *source,
                              const Versions *versions) {
  const PtxStatement *header = source->header;
  unsigned end = source->end[-1].end;
  splicer->source = source;
  if (versions->copies->len > 0)
    move_variables_out(splicer);
  if (versions->original) {
    write_register_limit(splicer, header, versions->original);
    copy_text(splicer, source->body->end);
    splice_body(splicer, versions->original);
  } else if (splicer->lifted->program->has_debug_info) {
    copy_text(splicer, end);
  }
  for (unsigned i = 0; i < versions->copies->len; i++) {
    write_copy_header(splicer, header, versions->copies->pdata[i]);
    splicer->copied = header->end;
    copy_text(splicer, source->body->end);
    splice_body(splicer, versions->copies->pdata[i]);
  }
  splicer->copied = end;
  g_ptr_array_set_size(splicer->moved, 0);
}

static void write_prototypes(Splicer *splicer, const PtxStatement *header,
                             const Versions *versions) {
  for (unsigned i = 0; i < versions->copies->len; i++) {
    write_copy_header(splicer, header, versions->copies->pdata[i]);
    g_string_append(splicer->out, header->kind == PTX_FUNCTION ? ";\n" : "\n");
  }
  if (header->kind != PTX_FUNCTION && !versions->original &&
      !splicer->lifted->program->has_debug_info) {
    splicer->copied = header->end;
  }
}

static void write_file(Splicer *splicer, GHashTable *by_name) {
  const PtxProgram *program = splicer->lifted->program;
  unsigned defined = 0;
  FOR_EACH (PtxStatement, header, program->statements) {
    const Versions *versions =
        header->signature ? g_hash_table_lookup(by_name, ptx_operand(header, 0)->name) : NULL;
    if (!versions)
      continue;
    copy_text(splicer, header->offset);
    write_prototypes(splicer, header, versions);
    if (header->kind == PTX_FUNCTION)
      write_definitions(splicer, program->functions->pdata[++defined], versions);
  }
  copy_text(splicer, strlen(splicer->lifted->text));
}

char *splice_ptx(const Lifted *lifted, LLVMModuleRef module, LLVMTargetMachineRef machine) {
  g_autoptr(GString) out = g_string_new(NULL);
  g_autoptr(GPtrArray) moved = g_ptr_array_new();
  g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  g_autoptr(GStringChunk) strings = g_string_chunk_new(BUFSIZ);
  g_autoptr(GHashTable) by_name = find_versions(lifted, module);
  Splicer splicer = {.lifted = lifted,
                     .layout = LLVMGetModuleDataLayout(module),
                     .out = out,
                     .moved = moved,
                     .homes = homes,
                     .needed = needed,
                     .names = names,
                     .strings = strings};
  write_file(&splicer, by_name);
  return with_own_code(lifted, out, module, machine);
}
