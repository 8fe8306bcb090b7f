// A piece is bitcode, or PTX that is lifted.
#include "engine/jit/pieces.h"
#include "abi/cpu_device.h"
#include "engine/testing.h"
#include "ir/lift.h"
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

#define BITCODE_MAGIC "BC"

// What __cudaRegisterFatBinary is given, and the start of what that points to.
typedef struct {
  uint32_t magic, version;

  const struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
  } *contents;
} FatBinary;

// The counters' warp sums are only an optimisation, and would make every kernel need fibers.
static char *with_plain_additions(const char *ptx) {
  g_autoptr(GRegex) addition =
      g_regex_new(ADD_MARKER "[^/]*" ADD_END_MARKER "(\\S+), (\\S+)", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(addition, ptx, -1, 0,
                         "{ .reg .b64 amount; mov.b64 amount, \\2;\n" ADD_MARKER
                         "red.global.add.u64 \\1, amount; }",
                         0, NULL);
}

static void note_registers(LLVMModuleRef module, const char *ptx) {
  for (const char *at = ptx; (at = strstr(at, REGISTERS_MARKER));) {
    at += strlen(REGISTERS_MARKER);
    g_autofree char *name = g_strndup(at, strcspn(at, " "));
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function) {
      ir_set_number_attribute(function, REGISTERS_ATTRIBUTE,
                              g_ascii_strtoull(at + strlen(name), NULL, 10));
    }
  }
}

static LLVMModuleRef read_ptx(const char *ptx) {
  g_autofree char *text =
      is_testing(TEST_REAL_COUNTERS) ? g_strdup(ptx) : with_plain_additions(ptx);
  g_autofree char *error = NULL;
  g_autoptr(Lifted) lifted = lift_ptx(text, jit_context(), LIFT_TO_RUN, &error);
  if (!lifted) {
    jit_complain("cannot run the program's PTX: %s", error);
    return NULL;
  }
  note_registers(lifted->module, ptx);
  return lifted->module;
}

static LLVMModuleRef read_piece(const char *start, size_t size) {
  if (strncmp(start, BITCODE_MAGIC, strlen(BITCODE_MAGIC)) != 0) {
    g_autofree char *ptx = g_strndup(start, size);
    return read_ptx(ptx);
  }
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, size, "");
  LLVMModuleRef piece;
  bool failed = LLVMParseBitcodeInContext2(jit_context(), buffer, &piece);
  LLVMDisposeMemoryBuffer(buffer);
  return failed ? NULL : piece;
}

static bool link_piece(LLVMModuleRef *whole, LLVMModuleRef piece) {
  if (*whole)
    return piece && !LLVMLinkModules2(*whole, piece);
  *whole = piece;
  return piece != NULL;
}

LLVMModuleRef read_pieces(const DeviceCode *code) {
  LLVMModuleRef whole = NULL;
  for (const GSList *ptx = code->ptx; ptx; ptx = ptx->next)
    if (!link_piece(&whole, read_ptx(ptx->data)))
      return NULL;
  if (whole)
    return whole;

  const FatBinary *binary = code->fat_binary;
  const char *at = (const char *)binary->contents + binary->contents->header_bytes;
  const char *end = at + binary->contents->bytes;
  for (uint64_t size; (at = memmem(at, end - at, CODE_MARKER, strlen(CODE_MARKER))); at += size) {
    at += strlen(CODE_MARKER);
    memcpy(&size, at, sizeof size);
    at += sizeof size;
    if (!link_piece(&whole, read_piece(at, size)))
      return NULL;
  }
  if (!whole) {
    jit_complain("part of the program was not built with 'flopmeter c++ --device cpu' or "
                 "'flopmeter nvcc --device cpu'");
  }
  return whole;
}
