// The text that the splicer makes: pieces of the original, and lines and registers of its own.
#include "splice/splicer.h"

#define REGISTER_PREFIX "%%flopmeter_%c"

static const struct {
  const char *type;
  char letter;
} classes[] = {[CLASS_PREDICATE] = {"pred", 'p'},
               [CLASS_16] = {"b16", 'h'},
               [CLASS_32] = {"b32", 'r'},
               [CLASS_64] = {"b64", 'd'}};

static void append_up_to(Splicer *splicer, unsigned end) {
  g_assert(end >= splicer->copied);
  g_string_append_len(splicer->out, splicer->lifted->text + splicer->copied, end - splicer->copied);
  splicer->copied = end;
}

void copy_text(Splicer *splicer, unsigned end) {
  for (unsigned i = 0; i < splicer->moved->len; i++) {
    const PtxStatement *moved = splicer->moved->pdata[i];
    if (moved->offset < splicer->copied || moved->offset >= end)
      continue;
    append_up_to(splicer, moved->offset);
    splicer->copied = moved->end;
  }
  append_up_to(splicer, end);
}

void skip_text(Splicer *splicer, unsigned start, unsigned end) {
  copy_text(splicer, start);
  splicer->copied = end;
}

void write_line(Splicer *splicer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append(splicer->out, "\n\t");
  g_string_append_vprintf(splicer->out, format, arguments);
  va_end(arguments);
}

const char *make_text(Splicer *splicer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(splicer->strings, text);
}

unsigned bits_of(const Splicer *splicer, LLVMValueRef value) {
  return LLVMSizeOfTypeInBits(splicer->layout, LLVMTypeOf(value));
}

static RegisterClass class_of(unsigned bits) {
  if (bits == 1)
    return CLASS_PREDICATE;
  if (bits <= 16)
    return CLASS_16;
  return bits == 32 ? CLASS_32 : CLASS_64;
}

const char *new_register(Splicer *splicer, unsigned bits) {
  RegisterClass class = class_of(bits);
  return make_text(splicer, REGISTER_PREFIX "%u", classes[class].letter,
                   splicer->registers[class]++);
}

const char *named_register(Splicer *splicer, void *key, unsigned bits) {
  const char *name = g_hash_table_lookup(splicer->names, key);
  if (!name) {
    name = new_register(splicer, bits);
    g_hash_table_insert(splicer->names, key, (char *)name);
  }
  return name;
}

void write_move(Splicer *splicer, unsigned bits, const char *to, const char *from) {
  if (bits == 8) // No mov takes a register so narrow.
    write_line(splicer, "cvt.u16.u8 %s, %s;", to, from);
  else
    write_line(splicer, "mov.%s %s, %s;", classes[class_of(bits)].type, to, from);
}

void insert_registers(Splicer *splicer, size_t position) {
  g_autoptr(GString) lines = g_string_new(NULL);
  for (RegisterClass class = 0; class < CLASS_COUNT; class++) {
    if (splicer->registers[class] > 0) {
      g_string_append_printf(lines, "\n\t.reg .%s " REGISTER_PREFIX "<%u>;", classes[class].type,
                             classes[class].letter, splicer->registers[class]);
    }
    splicer->registers[class] = 0;
  }
  g_string_insert(splicer->out, (gssize)position, lines->str);
}
