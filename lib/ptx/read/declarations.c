// Initialisers are only skipped at first, since they may be huge and most readers have no use for
// them.
#include "read/declarations.h"
#include <string.h>

static void read_declared_name(Reader *reader, PtxStatement *statement) {
  scan_peek(reader);
  PtxOperand declared = {
      .asm_index = -1, .offset = scan_offset(reader), .position = statement->operands->len};
  declared.name = scan_word(reader, false);
  if (scan_accept(reader, "<")) {
    declared.value = scan_unary(reader).value;
    scan_expect(reader, '>');
  }
  while (scan_accept(reader, "[")) {
    declared.is_array = true;
    if (scan_peek(reader) != ']')
      declared.value = MAX(declared.value, 1) * scan_expression(reader, 0).value;
    scan_expect(reader, ']');
  }
  g_array_append_val(statement->operands, declared);
}

static PtxStatement *add_part(Reader *reader, GArray *parts) {
  scan_expect(reader, '.');
  PtxStatement part = scan_statement(reader, PTX_DECLARATION);
  g_array_append_val(parts, part);
  return AT(PtxStatement, parts, parts->len - 1);
}

static void read_parameters(Reader *reader, GArray *parameters) {
  if (!scan_accept(reader, "(") || scan_accept(reader, ")"))
    return;
  do {
    PtxStatement *parameter = add_part(reader, parameters);
    scan_words(reader, parameter);
    read_declared_name(reader, parameter);
  } while (scan_accept(reader, ","));
  scan_expect(reader, ')');
}

// Such as .maxntid 256, 1, 1.
static void read_function_directive(Reader *reader, GArray *directives) {
  if (SCAN_DIRECTIVE(reader, ".pragma")) {
    scan_skip_until(reader, ";");
    scan_expect(reader, ';');
    return;
  }
  PtxStatement *directive = add_part(reader, directives);
  directive->offset--;
  directive->words[0] = scan_word(reader, false);
  directive->end = scan_offset(reader);
  while (g_ascii_isdigit(scan_peek(reader))) {
    PtxOperand number = scan_number(reader);
    g_array_append_val(directive->operands, number);
    directive->end = scan_offset(reader);
    scan_accept(reader, ",");
  }
}

static void read_function(Reader *reader, PtxStatement *statement) {
  PtxSignature *signature = g_new(PtxSignature, 1);
  *signature =
      (PtxSignature){NEW_ARRAY(PtxStatement), NEW_ARRAY(PtxStatement), NEW_ARRAY(PtxStatement)};
  statement->signature = signature;
  read_parameters(reader, signature->results);
  read_declared_name(reader, statement);
  read_parameters(reader, signature->parameters);
  while (scan_peek(reader) == '.')
    read_function_directive(reader, signature->directives);
  if (scan_peek(reader) == '{')
    statement->kind = PTX_FUNCTION;
  else
    scan_expect(reader, ';');
}

void read_declaration(Reader *reader, PtxStatement *statement) {
  scan_expect(reader, '.');
  scan_words(reader, statement);
  if (ptx_declares(statement, "entry") || ptx_declares(statement, "func")) {
    read_function(reader, statement);
    return;
  }
  do {
    read_declared_name(reader, statement);
    if (!scan_accept(reader, "="))
      continue;
    AT(PtxOperand, statement->operands, statement->operands->len - 1)->initialiser =
        scan_offset(reader);
    scan_skip_until(reader, ",;");
  } while (scan_accept(reader, ","));
  scan_expect(reader, ';');
}

// A constant, name+4 or generic(name)+4.
static PtxInitial read_unmasked(Reader *reader) {
  PtxOperand value = scan_expression(reader, 0);
  PtxInitial initial = {value.name, value.value, value.literal};
  if (g_strcmp0(value.name, "generic") != 0 || !scan_accept(reader, "("))
    return initial;
  initial.is_generic = true;
  initial.name = scan_unary(reader).name;
  if (!initial.name)
    scan_fail(reader, "a name");
  scan_expect(reader, ')');
  if (scan_peek(reader) == '+' || scan_peek(reader) == '-')
    initial.value = scan_expression(reader, 0).value;
  return initial;
}

static PtxInitial read_initial(Reader *reader) {
  if (scan_peek(reader) == '{')
    scan_fail(reader, "a flat list of values");
  PtxInitial initial = read_unmasked(reader);
  if (initial.name || !scan_accept(reader, "("))
    return initial;
  uint64_t mask = initial.value;
  initial = read_unmasked(reader);
  initial.mask = mask;
  scan_expect(reader, ')');
  return initial;
}

GArray *ptx_read_initialiser(PtxProgram *program, const char *text, const PtxStatement *declaration,
                             const PtxOperand *declared, char **error) {
  Reader reader = {.text = text,
                   .at = text + declared->initialiser,
                   .line = declaration->line,
                   .program = program};
  g_autoptr(GArray) initials = NEW_ARRAY(PtxInitial);
  bool is_list = scan_accept(&reader, "{");
  while (scan_peek(&reader) != '}') {
    PtxInitial initial = read_initial(&reader);
    g_array_append_val(initials, initial);
    if (!is_list || !scan_accept(&reader, ","))
      break;
  }
  if (is_list)
    scan_expect(&reader, '}');
  if (!strchr(",;", scan_peek(&reader)))
    scan_fail(&reader, "the end of the initialiser");
  *error = reader.error;
  return reader.error ? NULL : g_steal_pointer(&initials);
}
