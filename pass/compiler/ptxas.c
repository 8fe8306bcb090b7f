// ptxas -v prints the frames of all functions and the registers of kernels. Those of other
// functions are only in the object file.
#include "compiler/ptxas.h"
#include "compiler/local_limits.h"
#include "compiler/target.h"
#include <glib/gstdio.h>
#include <llvm-c/Object.h>
#include <string.h>

// Returns what ptxas prints.
static char *assemble(const Pass *pass, const char *source, const char *object) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *gpu = pass->lifted ? g_strdup(pass->lifted->program->target)
                                      : target_attribute(pass->ir.module, "target-cpu");
  g_autofree char *level = g_strdup_printf("-O%c", pass->settings.optimisation);
  g_ptr_array_add(command, pass->settings.ptxas);
  g_ptr_array_add(command, level);
  g_ptr_array_extend(command, pass->settings.ptxas_flags, NULL, NULL);
  if (pass->settings.open_world)
    g_ptr_array_add(command, "-c");
  const char *rest[] = {"-v", "--gpu-name", gpu, "-o", object, source, NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
    g_ptr_array_add(command, (char *)rest[i]);
  char *printed = NULL;
  g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
               &printed, NULL, NULL);
  return printed ? printed : g_strdup("");
}

static Usage *find_or_add_usage(GHashTable *usages, const char *name) {
  if (!g_hash_table_contains(usages, name))
    g_hash_table_insert(usages, g_strdup(name), g_new0(Usage, 1));
  return g_hash_table_lookup(usages, name);
}

static void read_log(GHashTable *usages, const char *log) {
  g_autoptr(GRegex) properties =
      g_regex_new("Function properties for (\\S+)\\s+(\\d+) bytes stack frame.*\\n"
                  "(?:.*Used (\\d+) registers)?",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(properties, log, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool is_new = !g_hash_table_contains(usages, parts[1]);
    Usage *usage = find_or_add_usage(usages, parts[1]);
    unsigned frame = g_ascii_strtoull(parts[2], NULL, 10);
    usage->least_frame_bytes = is_new ? frame : MIN(usage->least_frame_bytes, frame);
    usage->most_frame_bytes = MAX(usage->most_frame_bytes, frame);
    if (parts[3])
      usage->registers = g_ascii_strtoull(parts[3], NULL, 10);
  }
}

// The section .nv.info is a list of these. A sized one is followed by `size` bytes.
typedef struct {
  uint8_t format, attribute;
  uint16_t size;
} InfoHeader;

enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTER_COUNT = 0x2f };

static void read_info(GHashTable *usages, const GPtrArray *symbols, const char *info, size_t size) {
  struct {
    uint32_t symbol, registers;
  } count;

  InfoHeader header;
  for (size_t at = 0; at + sizeof header + sizeof count <= size;
       at += sizeof header + (header.format == FORMAT_SIZED ? header.size : 0)) {
    memcpy(&header, info + at, sizeof header);
    memcpy(&count, info + at + sizeof header, sizeof count);
    if (header.attribute == ATTRIBUTE_REGISTER_COUNT && count.symbol < symbols->len)
      find_or_add_usage(usages, symbols->pdata[count.symbol])->registers = count.registers;
  }
}

static void read_binary(GHashTable *usages, LLVMBinaryRef binary) {
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  g_ptr_array_add(symbols, ""); // LLVM skips ELF's null symbol.
  LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
  for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol))
    g_ptr_array_add(symbols, (char *)LLVMGetSymbolName(symbol));
  LLVMDisposeSymbolIterator(symbol);

  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
  for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary, section); LLVMMoveToNextSection(section)) {
    if (!g_strcmp0(LLVMGetSectionName(section), ".nv.info"))
      read_info(usages, symbols, LLVMGetSectionContents(section), LLVMGetSectionSize(section));
  }
  LLVMDisposeSectionIterator(section);
}

static void read_object(GHashTable *usages, const char *path) {
  char *error = NULL;
  LLVMMemoryBufferRef file = NULL;
  LLVMBinaryRef binary = NULL;
  if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &error))
    binary = LLVMCreateBinary(file, NULL, &error);
  if (binary)
    read_binary(usages, binary);
  LLVMDisposeBinary(binary);
  LLVMDisposeMemoryBuffer(file);
  LLVMDisposeMessage(error);
}

GHashTable *measure_usage(Pass *pass, LLVMModuleRef module) {
  GHashTable *usages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) limits = gather_local_limits(module);
  g_autofree char *unlimited = emit_ptx(pass, module);
  g_autofree char *text = with_local_limits(unlimited, limits);
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp("flopmeter-XXXXXX", &error);
  g_autofree char *source = g_build_filename(folder ? folder : "", "trial.ptx", NULL);
  g_autofree char *object = g_build_filename(folder ? folder : "", "trial.cubin", NULL);
  if (folder &&
      g_file_set_contents_full(source, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error)) {
    g_autofree char *log = assemble(pass, source, object);
    read_log(usages, log);
    if (pass->settings.open_world)
      read_object(usages, object);
  } else {
    pass_fail(pass, "cannot write a temporary file: %s", error->message);
  }
  if (folder) {
    g_unlink(source);
    g_unlink(object);
    g_rmdir(folder);
  }
  return usages;
}

Usage usage_of(GHashTable *usages, LLVMValueRef function) {
  g_autofree char *name = ir_name_in_ptx(function);
  const Usage *usage = g_hash_table_lookup(usages, name);
  return usage ? *usage : (Usage){0};
}
