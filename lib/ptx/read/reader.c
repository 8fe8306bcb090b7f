// A recursive-descent reader. It knows PTX's syntax but none of its instructions, so text for a
// newer ISA still reads.
#include "ptx/reader.h"
#include "read/declarations.h"
#include "read/locations.h"
#include <string.h>

static void read_operand(Reader *reader, PtxStatement *statement, unsigned position, bool address) {
  char open = scan_peek(reader);
  if (open == '{' || open == '[' || (open == '(' && ptx_is(statement, "call"))) {
    char close = open == '{' ? '}' : open == '[' ? ']' : ')';
    unsigned first = statement->operands->len;
    reader->at++;
    if (++reader->depth > PTX_MAX_NESTING)
      scan_fail(reader, "at most 256 levels of nesting");
    if (scan_peek(reader) != close) {
      do {
        read_operand(reader, statement, position, address || open == '[');
      } while (scan_accept(reader, ","));
    }
    for (unsigned i = first; open == '(' && i < statement->operands->len; i++)
      AT(PtxOperand, statement->operands, i)->listed = true;
    reader->depth--;
    scan_expect(reader, close);
    while (scan_accept(reader, "."))
      scan_word(reader, false); // [a].unified
  } else {
    PtxOperand operand = scan_expression(reader, 0);
    operand.position = position;
    operand.address = address;
    g_array_append_val(statement->operands, operand);
  }
}

static PtxStatement *last_statement(const Reader *reader) {
  GArray *statements = reader->program->statements;
  return statements->len > 0 ? AT(PtxStatement, statements, statements->len - 1) : NULL;
}

static PtxStatement *add_statement(Reader *reader, PtxStatementKind kind) {
  PtxStatement statement = scan_statement(reader, kind);
  g_array_append_val(reader->program->statements, statement);
  return last_statement(reader);
}

static void read_instruction(Reader *reader, PtxStatement *statement) {
  if (scan_accept(reader, "@")) {
    statement->guarded = true;
    statement->guard = scan_unary(reader);
    scan_peek(reader);
  }
  scan_words(reader, statement);
  if (scan_accept(reader, ":")) {
    statement->kind = PTX_LABEL;
    return;
  }
  if (scan_peek(reader) != ';') {
    unsigned position = 0;
    do {
      do {
        read_operand(reader, statement, position, false);
      } while (scan_accept(reader, "|"));
      position++;
    } while (scan_accept(reader, ","));
  }
  scan_expect(reader, ';');
}

static bool read_module_directive(Reader *reader) {
  PtxProgram *program = reader->program;
  if (SCAN_DIRECTIVE(reader, ".target")) {
    scan_peek(reader);
    program->target = scan_word(reader, false);
    while (scan_accept(reader, ",")) {
      scan_peek(reader);
      program->has_debug_info |= !strcmp(scan_word(reader, false), "debug");
    }
  } else if (SCAN_DIRECTIVE(reader, ".address_size")) {
    program->address_bits = scan_unary(reader).value;
    program->contents_offset = scan_offset(reader);
  } else if (SCAN_DIRECTIVE(reader, ".version")) {
    scan_unary(reader);
  } else {
    return false;
  }
  return true;
}

// Each of these says something of the label before it, if there is one, and is taken as its part.
static bool read_label_directive(Reader *reader) {
  if (!SCAN_DIRECTIVE(reader, ".pragma", ".callprototype", ".calltargets"))
    return false;
  scan_skip_until(reader, ";");
  scan_expect(reader, ';');
  PtxStatement *last = last_statement(reader);
  if (last && last->kind == PTX_LABEL)
    last->end = scan_offset(reader);
  return true;
}

static void read_brace(Reader *reader, bool opens) {
  if (opens ? reader->open_braces == PTX_MAX_NESTING : reader->open_braces == 0) {
    scan_fail(reader, opens ? "at most 256 levels of nesting" : "a statement");
    return;
  }
  reader->open_braces += opens ? 1 : -1;
  reader->at++;
  if (reader->open_braces == 0)
    reader->location = NULL;
}

static void read_statement(Reader *reader, char next) {
  PtxStatement *statement;
  if (next == '{' || next == '}') {
    statement = add_statement(reader, next == '{' ? PTX_OPEN : PTX_CLOSE);
    read_brace(reader, next == '{');
  } else if (next != '.') {
    statement = add_statement(reader, PTX_INSTRUCTION);
    read_instruction(reader, statement);
  } else if (read_line_record(reader) || read_module_directive(reader) ||
             read_label_directive(reader)) {
    return;
  } else {
    statement = add_statement(reader, PTX_DECLARATION);
    read_declaration(reader, statement);
  }
  statement->end = scan_offset(reader);
}

static void clear_statements(GArray *statements) {
  FOR_EACH (PtxStatement, statement, statements) {
    g_free((void *)statement->words);
    g_array_unref(statement->operands);
    if (!statement->signature)
      continue;
    clear_statements(statement->signature->results);
    clear_statements(statement->signature->parameters);
    clear_statements(statement->signature->directives);
    g_free(statement->signature);
  }
  g_array_unref(statements);
}

PtxProgram *ptx_read(const char *text, const PtxConstant *constants, unsigned constant_count,
                     char **error) {
  PtxProgram *program = g_new(PtxProgram, 1);
  *program = (PtxProgram){.statements = NEW_ARRAY(PtxStatement),
                          .locations = g_ptr_array_new_with_free_func(g_free),
                          .strings = g_string_chunk_new(256)};
  Reader reader = {.text = text,
                   .at = text,
                   .line = 1,
                   .constants = constants,
                   .constant_count = constant_count,
                   .program = program};
  if (strlen(text) > PTX_MAX_BYTES)
    scan_fail(&reader, "at most 1 GiB of text");
  while (scan_peek(&reader))
    if (!scan_accept(&reader, ";"))
      read_statement(&reader, *reader.at);
  if (reader.open_braces > 0)
    scan_fail(&reader, "'}'");
  finish_line_records(&reader);
  if (!reader.error)
    program->functions = ptx_resolve(program->statements, &reader.error);
  if (!reader.error)
    return program;
  *error = reader.error;
  ptx_free(program);
  return NULL;
}

void ptx_free(PtxProgram *program) {
  g_clear_pointer(&program->functions, g_ptr_array_unref);
  clear_statements(program->statements);
  g_ptr_array_unref(program->locations);
  g_string_chunk_free(program->strings);
  g_free(program);
}
