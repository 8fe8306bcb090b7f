// A recursive-descent reader. It knows PTX's syntax but none of its instructions, so text for a
// newer ISA still reads. After the first error it sits at the end of the text, so all loops end.
#include "ptx/reader.h"
#include <string.h>

typedef struct {
  const char *text, *at;
  unsigned line, source_line, depth, open_braces;
  const PtxConstant *constants;
  unsigned constant_count;
  PtxProgram *program;
  char *error;
} Reader;

static void fail(Reader *reader, const char *expected) {
  if (reader->error)
    return;
  int shown = (int)MIN(strcspn(reader->at, "\r\n"), 24);
  g_autofree char *found = g_utf8_make_valid(reader->at, shown);
  reader->error =
      *reader->at ? g_strdup_printf("line %u: expected %s at '%s'", reader->line, expected, found)
                  : g_strdup_printf("line %u: expected %s at the end", reader->line, expected);
  reader->at += strlen(reader->at);
}

static void advance(Reader *reader, size_t count) {
  for (; count > 0; count--)
    reader->line += *reader->at++ == '\n';
}

static bool starts(const char *at, const char *prefix) {
  return !strncmp(at, prefix, strlen(prefix));
}

static void skip_line(Reader *reader) {
  reader->at += strcspn(reader->at, "\r\n");
}

// Skips blanks and comments, and returns the next character.
static char peek(Reader *reader) {
  for (;;) {
    if (g_ascii_isspace(*reader->at)) {
      advance(reader, 1);
    } else if (starts(reader->at, "//")) {
      skip_line(reader);
    } else if (starts(reader->at, "/*")) {
      advance(reader, 2);
      while (*reader->at && !starts(reader->at, "*/"))
        advance(reader, 1);
      if (*reader->at)
        advance(reader, 2);
      else
        fail(reader, "the end of the comment");
    } else {
      return *reader->at;
    }
  }
}

static bool accept(Reader *reader, const char *token) {
  peek(reader);
  if (!starts(reader->at, token))
    return false;
  reader->at += strlen(token);
  return true;
}

static void expect(Reader *reader, char token) {
  if (!accept(reader, (char[]){token, 0}))
    fail(reader, (char[]){'\'', token, '\'', 0});
}

static bool starts_name(char c) {
  return g_ascii_isalpha(c) || c == '_' || c == '$' || c == '%';
}

// Dots join only in operands (%tid.x). Inline asm also has LLVM's ${n}, ${n:x} and ${:uid}.
static const char *read_word(Reader *reader, bool dotted) {
  const char *start = reader->at;
  const char *at = start;
  for (;;) {
    if (starts(at, "${")) {
      at += strcspn(at, "}\n");
      at += *at == '}';
    } else if (starts(at, "::")) {
      at += 2;
    } else if (starts_name(*at) || g_ascii_isdigit(*at) || (dotted && *at == '.')) {
      at++;
    } else {
      break;
    }
  }
  reader->at = at;
  if (at == start)
    fail(reader, "a name");
  return g_string_chunk_insert_len(reader->program->strings, start, at - start);
}

static int asm_index(const char *name) {
  if (name[0] != '$')
    return -1;
  const char *digits = name + 1 + (name[1] == '{');
  size_t length = strspn(digits, "0123456789");
  if (length == 0 || length > 4 || !strchr(":}", digits[length]))
    return -1;
  return (int)g_ascii_strtoull(digits, NULL, 10);
}

static PtxOperand read_number(Reader *reader) {
  PtxOperand number = {.asm_index = -1};
  const char *at = reader->at;
  char base = at[0] == '0' ? g_ascii_tolower(at[1]) : '\0';
  char *end;
  char after_digits = g_ascii_tolower(at[strspn(at, "0123456789")]);
  if (base == 'f' || base == 'd' || base == 'b') {
    number.value = g_ascii_strtoull(at + 2, &end, base == 'b' ? 2 : 16);
    number.literal = base == 'f' ? PTX_FLOAT32 : base == 'd' ? PTX_FLOAT64 : PTX_INTEGER;
  } else if (after_digits == '.' || after_digits == 'e') {
    double real = g_ascii_strtod(at, &end);
    memcpy(&number.value, &real, sizeof real);
    number.literal = PTX_FLOAT64;
  } else {
    number.value = g_ascii_strtoull(at, &end, 0);
  }
  reader->at = end + (g_ascii_tolower(*end) == 'u');
  return number;
}

static PtxOperand read_expression(Reader *reader, int min_precedence);

static PtxOperand read_unary(Reader *reader) {
  char next = peek(reader);
  if (g_ascii_isdigit(next))
    return read_number(reader);
  if (starts_name(next)) {
    PtxOperand named = {.name = read_word(reader, true)};
    named.asm_index = asm_index(named.name);
    if ((unsigned)named.asm_index < reader->constant_count &&
        reader->constants[named.asm_index].known) {
      return (PtxOperand){.asm_index = -1, .value = reader->constants[named.asm_index].value};
    }
    return named;
  }
  if (!next || !strchr("(+-!~", next)) {
    fail(reader, "an operand");
    return (PtxOperand){.asm_index = -1};
  }
  reader->at++;
  PtxOperand inner = read_expression(reader, next == '(' ? 0 : G_MAXINT);
  if (next == '(')
    expect(reader, ')');
  else if (next == '+')
    return inner;
  else if (inner.name)
    inner.negated = !inner.negated;
  else if (inner.literal != PTX_INTEGER)
    inner.value ^= 1ull << (inner.literal == PTX_FLOAT32 ? 31 : 63);
  else
    inner.value = next == '-' ? -inner.value : next == '~' ? ~inner.value : !inner.value;
  return inner;
}

static uint64_t apply(char operator, uint64_t left, uint64_t right) {
  switch (operator) {
  case '|':
    return left | right;
  case '^':
    return left ^ right;
  case '&':
    return left & right;
  case '<':
    return left << (right & 63);
  case '>':
    return left >> (right & 63);
  case '+':
    return left + right;
  case '-':
    return left - right;
  case '*':
    return left * right;
  default:
    return right ? left / right : 0;
  }
}

static PtxOperand read_expression(Reader *reader, int min_precedence) {
  static const struct {
    const char *token;
    int precedence;
  } operators[] = {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4},
                   {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}};

  if (++reader->depth > PTX_MAX_NESTING)
    fail(reader, "at most 256 levels of nesting");
  PtxOperand left = read_unary(reader);
  for (size_t i = 0; i < G_N_ELEMENTS(operators);) {
    char operator = operators[i].token[0];
    // Only an offset applies to a name: a | after one starts the second half of a pair.
    bool applies = !left.name || operator == '+' || operator == '-';
    if (!applies || operators[i].precedence < min_precedence ||
        !accept(reader, operators[i].token)) {
      i++;
      continue;
    }
    PtxOperand right = read_expression(reader, operators[i].precedence + 1);
    if (right.name)
      fail(reader, "a constant");
    left.value = apply(operator, left.value, right.value);
    i = 0;
  }
  reader->depth--;
  return left;
}

static void read_operand(Reader *reader, PtxStatement *statement, unsigned position, bool address) {
  char open = peek(reader);
  if (open == '{' || open == '[' || (open == '(' && ptx_is(statement, "call"))) {
    char close = open == '{' ? '}' : open == '[' ? ']' : ')';
    unsigned first = statement->operands->len;
    reader->at++;
    if (++reader->depth > PTX_MAX_NESTING)
      fail(reader, "at most 256 levels of nesting");
    if (peek(reader) != close) {
      do {
        read_operand(reader, statement, position, address || open == '[');
      } while (accept(reader, ","));
    }
    for (unsigned i = first; open == '(' && i < statement->operands->len; i++)
      AT(PtxOperand, statement->operands, i)->listed = true;
    reader->depth--;
    expect(reader, close);
    while (accept(reader, "."))
      read_word(reader, false); // [a].unified
  } else {
    PtxOperand operand = read_expression(reader, 0);
    operand.position = position;
    operand.address = address;
    g_array_append_val(statement->operands, operand);
  }
}

static PtxStatement *begin_statement(Reader *reader, PtxStatementKind kind) {
  GArray *statements = reader->program->statements;
  PUSH(PtxStatement, statements, .kind = kind, .words = g_new0(const char *, 2),
       .operands = NEW_ARRAY(PtxOperand), .offset = reader->at - reader->text, .line = reader->line,
       .source_line = reader->source_line);
  PtxStatement *statement = AT(PtxStatement, statements, statements->len - 1);
  statement->words[0] = "";
  return statement;
}

// Reads words joined by dots. Blanks may precede a dot, and .align has a number after it.
static void read_words(Reader *reader, PtxStatement *statement) {
  GPtrArray *words = g_ptr_array_new();
  do {
    const char *word = read_word(reader, false);
    g_ptr_array_add(words, (char *)word);
    if (!strcmp(word, "align") && g_ascii_isdigit(peek(reader)))
      read_number(reader);
  } while (accept(reader, "."));
  g_ptr_array_add(words, NULL);
  g_free((void *)statement->words);
  statement->words = (const char **)g_ptr_array_free(words, FALSE);
}

static void read_instruction(Reader *reader) {
  PtxStatement *statement = begin_statement(reader, PTX_INSTRUCTION);
  if (accept(reader, "@")) {
    statement->guarded = true;
    statement->guard = read_unary(reader);
    peek(reader);
  }
  read_words(reader, statement);
  if (accept(reader, ":")) {
    statement->kind = PTX_LABEL;
    return;
  }
  if (peek(reader) != ';') {
    unsigned position = 0;
    do {
      do {
        read_operand(reader, statement, position, false);
      } while (accept(reader, "|"));
      position++;
    } while (accept(reader, ","));
  }
  expect(reader, ';');
}

// Skips to the first of `ends` that is outside braces and strings.
static void skip_until(Reader *reader, const char *ends) {
  size_t braces = 0;
  for (char next; (next = peek(reader)) && (braces > 0 || !strchr(ends, next));
       advance(reader, 1)) {
    if (next == '{')
      braces++;
    if (next == '}' && braces > 0)
      braces--;
    if (next != '"')
      continue;
    reader->at += 1 + strcspn(reader->at + 1, "\"\n");
    if (!*reader->at)
      return;
  }
}

static void read_declared_name(Reader *reader, PtxStatement *statement) {
  peek(reader);
  PtxOperand declared = {
      .name = read_word(reader, false), .asm_index = -1, .position = statement->operands->len};
  if (accept(reader, "<")) {
    declared.value = read_unary(reader).value;
    expect(reader, '>');
  }
  while (accept(reader, "[")) {
    if (peek(reader) != ']')
      declared.value = MAX(declared.value, 1) * read_expression(reader, 0).value;
    expect(reader, ']');
  }
  g_array_append_val(statement->operands, declared);
}

static void read_function(Reader *reader, PtxStatement *statement) {
  if (accept(reader, "(")) { // The result.
    skip_until(reader, ")");
    expect(reader, ')');
  }
  read_declared_name(reader, statement);
  if (accept(reader, "(") && !accept(reader, ")")) {
    do {
      PtxStatement attributes = {0};
      expect(reader, '.');
      read_words(reader, &attributes);
      g_free((void *)attributes.words);
      read_declared_name(reader, statement);
    } while (accept(reader, ","));
    expect(reader, ')');
  }
  skip_until(reader, "{;");
  if (peek(reader) == '{')
    statement->kind = PTX_FUNCTION;
  else
    expect(reader, ';');
}

static bool accept_directive(Reader *reader, const char *const *names) {
  for (; *names; names++)
    if (starts(reader->at, *names) && !g_ascii_isalnum(reader->at[strlen(*names)]))
      return accept(reader, *names);
  return false;
}

static void read_directive(Reader *reader) {
  if (accept_directive(reader, (const char *[]){".target", NULL})) {
    peek(reader);
    reader->program->target = read_word(reader, false);
    skip_line(reader);
  } else if (accept_directive(reader, (const char *[]){".loc", NULL})) {
    read_unary(reader); // The file.
    reader->source_line = read_unary(reader).value;
    skip_line(reader);
  } else if (accept_directive(reader,
                              (const char *[]){".version", ".address_size", ".file", NULL})) {
    skip_line(reader);
  } else if (accept_directive(reader, (const char *[]){".pragma", ".callprototype", ".calltargets",
                                                       ".alias", NULL})) {
    skip_until(reader, ";");
    expect(reader, ';');
  } else if (accept_directive(reader, (const char *[]){".section", NULL})) {
    skip_until(reader, "{");
    expect(reader, '{');
    skip_until(reader, "}");
    expect(reader, '}');
  } else {
    PtxStatement *statement = begin_statement(reader, PTX_DECLARATION);
    expect(reader, '.');
    read_words(reader, statement);
    if (!strcmp(statement->words[0], "entry") || !strcmp(statement->words[0], "func") ||
        ptx_has(statement, "entry") || ptx_has(statement, "func")) {
      read_function(reader, statement);
      return;
    }
    if (peek(reader) == '(') { // .attribute(.managed)
      skip_until(reader, ";");
    } else {
      do {
        read_declared_name(reader, statement);
        if (accept(reader, "="))
          skip_until(reader, ",;");
      } while (accept(reader, ","));
    }
    expect(reader, ';');
  }
}

static void read_brace(Reader *reader, bool opens) {
  if (opens ? reader->open_braces == PTX_MAX_NESTING : reader->open_braces == 0) {
    fail(reader, opens ? "at most 256 levels of nesting" : "a statement");
    return;
  }
  begin_statement(reader, opens ? PTX_OPEN : PTX_CLOSE);
  reader->open_braces += opens ? 1 : -1;
  reader->at++;
}

PtxProgram *ptx_read(const char *text, const PtxConstant *constants, unsigned constant_count,
                     char **error) {
  PtxProgram *program = g_new(PtxProgram, 1);
  *program =
      (PtxProgram){.statements = NEW_ARRAY(PtxStatement), .strings = g_string_chunk_new(256)};
  Reader reader = {.text = text,
                   .at = text,
                   .line = 1,
                   .constants = constants,
                   .constant_count = constant_count,
                   .program = program};
  for (char next; (next = peek(&reader));)
    if (next == ';')
      reader.at++;
    else if (next == '{' || next == '}')
      read_brace(&reader, next == '{');
    else if (next == '.')
      read_directive(&reader);
    else
      read_instruction(&reader);
  if (reader.open_braces > 0)
    fail(&reader, "'}'");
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
  FOR_EACH (PtxStatement, statement, program->statements) {
    g_free((void *)statement->words);
    g_array_unref(statement->operands);
  }
  g_array_unref(program->statements);
  g_string_chunk_free(program->strings);
  g_free(program);
}
