// The tokens and constant expressions of PTX. After the first error the reader sits at the end of
// the text, so all loops end.
#ifndef FLOPMETER_PTX_READ_SCANNER_H
#define FLOPMETER_PTX_READ_SCANNER_H

#include "ptx/reader.h"

typedef struct LineRecords LineRecords;

typedef struct {
  const char *text, *at;
  unsigned line, depth, open_braces;
  const PtxConstant *constants;
  unsigned constant_count;
  PtxProgram *program;
  const PtxLocation *location; // From the last .loc.
  LineRecords *records;        // NULL until there is one.
  char *error;
} Reader;

static inline unsigned scan_offset(const Reader *reader) {
  return reader->at - reader->text;
}

void scan_fail(Reader *reader, const char *expected);
// Skips blanks and comments, and returns the next character.
char scan_peek(Reader *reader);
bool scan_accept(Reader *reader, const char *token);
// Takes one of the directives in a list that ends in NULL, if it is next.
bool scan_accept_directive(Reader *reader, const char *const *names);
#define SCAN_DIRECTIVE(reader, ...)                                                                \
  scan_accept_directive(reader, (const char *[]){__VA_ARGS__, NULL})
void scan_expect(Reader *reader, char token);
void scan_skip_line(Reader *reader);
// Skips to the first of `ends` that is outside braces and strings.
void scan_skip_until(Reader *reader, const char *ends);

const char *scan_word(Reader *reader, bool dotted);
PtxOperand scan_number(Reader *reader);
PtxOperand scan_unary(Reader *reader);
PtxOperand scan_expression(Reader *reader, int min_precedence);
// A statement that starts here, and is still empty.
PtxStatement scan_statement(const Reader *reader, PtxStatementKind kind);
// Reads words joined by dots. Blanks may precede a dot, and .align has a number after it.
void scan_words(Reader *reader, PtxStatement *statement);

#endif
