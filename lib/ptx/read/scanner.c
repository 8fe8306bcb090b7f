// Names are copied into the program's strings. Constant expressions are worked out as they are read.
#include "read/scanner.h"
#include <string.h>

void scan_fail(Reader *reader, const char *expected) {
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

void scan_skip_line(Reader *reader) {
  reader->at += strcspn(reader->at, "\r\n");
}

char scan_peek(Reader *reader) {
  for (;;) {
    if (g_ascii_isspace(*reader->at)) {
      advance(reader, 1);
    } else if (starts(reader->at, "//")) {
      scan_skip_line(reader);
    } else if (starts(reader->at, "/*")) {
      advance(reader, 2);
      while (*reader->at && !starts(reader->at, "*/"))
        advance(reader, 1);
      if (*reader->at)
        advance(reader, 2);
      else
        scan_fail(reader, "the end of the comment");
    } else {
      return *reader->at;
    }
  }
}

bool scan_accept(Reader *reader, const char *token) {
  scan_peek(reader);
  if (!starts(reader->at, token))
    return false;
  reader->at += strlen(token);
  return true;
}

void scan_expect(Reader *reader, char token) {
  if (!scan_accept(reader, (char[]){token, 0}))
    scan_fail(reader, (char[]){'\'', token, '\'', 0});
}

static bool starts_name(char c) {
  return g_ascii_isalpha(c) || c == '_' || c == '$' || c == '%';
}

// Dots join only in operands (%tid.x). Inline asm also has LLVM's ${n}, ${n:x} and ${:uid}.
const char *scan_word(Reader *reader, bool dotted) {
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
    scan_fail(reader, "a name");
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

PtxOperand scan_number(Reader *reader) {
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

PtxOperand scan_unary(Reader *reader) {
  char next = scan_peek(reader);
  if (g_ascii_isdigit(next))
    return scan_number(reader);
  if (starts_name(next)) {
    PtxOperand named = {.offset = scan_offset(reader)};
    named.name = scan_word(reader, true);
    named.asm_index = asm_index(named.name);
    if ((unsigned)named.asm_index < reader->constant_count &&
        reader->constants[named.asm_index].known) {
      return (PtxOperand){.asm_index = -1, .value = reader->constants[named.asm_index].value};
    }
    return named;
  }
  if (!next || !strchr("(+-!~", next)) {
    scan_fail(reader, "an operand");
    return (PtxOperand){.asm_index = -1};
  }
  reader->at++;
  PtxOperand inner = scan_expression(reader, next == '(' ? 0 : G_MAXINT);
  if (next == '(')
    scan_expect(reader, ')');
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

PtxOperand scan_expression(Reader *reader, int min_precedence) {
  static const struct {
    const char *token;
    int precedence;
  } operators[] = {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4},
                   {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}};

  if (++reader->depth > PTX_MAX_NESTING)
    scan_fail(reader, "at most 256 levels of nesting");
  PtxOperand left = scan_unary(reader);
  for (size_t i = 0; i < G_N_ELEMENTS(operators);) {
    char operator = operators[i].token[0];
    // Only an offset applies to a name: a | after one starts the second half of a pair.
    bool applies = !left.name || operator == '+' || operator == '-';
    if (!applies || operators[i].precedence < min_precedence ||
        !scan_accept(reader, operators[i].token)) {
      i++;
      continue;
    }
    PtxOperand right = scan_expression(reader, operators[i].precedence + 1);
    if (right.name)
      scan_fail(reader, "a constant");
    left.value = apply(operator, left.value, right.value);
    i = 0;
  }
  reader->depth--;
  return left;
}

void scan_skip_until(Reader *reader, const char *ends) {
  size_t braces = 0;
  for (char next; (next = scan_peek(reader)) && (braces > 0 || !strchr(ends, next));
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

bool scan_accept_directive(Reader *reader, const char *const *names) {
  scan_peek(reader);
  for (; *names; names++)
    if (starts(reader->at, *names) && !g_ascii_isalnum(reader->at[strlen(*names)]))
      return scan_accept(reader, *names);
  return false;
}

PtxStatement scan_statement(const Reader *reader, PtxStatementKind kind) {
  PtxStatement statement = {.kind = kind,
                            .words = g_new0(const char *, 2),
                            .operands = NEW_ARRAY(PtxOperand),
                            .offset = scan_offset(reader),
                            .line = reader->line,
                            .location = reader->location};
  statement.words[0] = "";
  return statement;
}

// The rest of .attribute(.managed) or .attribute(.unified(1, 2)).
static void skip_attribute(Reader *reader) {
  scan_skip_until(reader, "()");
  if (scan_accept(reader, "(")) {
    scan_skip_until(reader, ")");
    scan_expect(reader, ')');
  }
  scan_expect(reader, ')');
}

void scan_words(Reader *reader, PtxStatement *statement) {
  GPtrArray *words = g_ptr_array_new();
  statement->words_offset = scan_offset(reader);
  do {
    const char *word = scan_word(reader, false);
    g_ptr_array_add(words, (char *)word);
    if (!strcmp(word, "align") && g_ascii_isdigit(scan_peek(reader)))
      statement->alignment = scan_number(reader).value;
    if (!strcmp(word, "attribute") && scan_accept(reader, "("))
      skip_attribute(reader);
  } while (scan_accept(reader, "."));
  g_ptr_array_add(words, NULL);
  g_free((void *)statement->words);
  statement->words = (const char **)g_ptr_array_free(words, FALSE);
}
