// Each pair of braces is a scope. A declaration holds from where it stands to the end of its scope,
// a label holds in the whole of its scope, and either hides the same name further out:
//
//     { L: ...; @p bra L; }     // Goes back to the first L,
//     { bra L; ...; L: ... }    // and this on to the second.
//
// Since a label may come after its use, a first walk gives each scope its labels. A second walk
// then meets declarations and uses in order.
#include "ptx/function.h"
#include <string.h>

typedef struct Scope {
  struct Scope *outer;
  PtxFunction *function;
  GHashTable *symbols;  // By name.
  GHashTable *families; // The r of a declaration such as .reg r<4>, to a Family. NULL if none.
} Scope;

typedef struct {
  const PtxStatement *declaration;
  uint64_t count;
} Family;

typedef struct {
  GPtrArray *functions;
  GHashTable *functions_by_name;
  GPtrArray *scopes; // Owns them.
  Scope **scope_at;  // For each statement.
  char *error;
} Resolver;

static void fail(Resolver *resolver, const PtxStatement *statement, const char *problem,
                 const char *name) {
  if (resolver->error)
    return;
  g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);
  resolver->error = g_strdup_printf("line %u: %s%s", statement->line, problem, valid);
}

static void free_function(void *function) {
  g_ptr_array_unref(((PtxFunction *)function)->symbols);
  g_free(function);
}

static void free_scope(void *data) {
  Scope *scope = data;
  g_hash_table_unref(scope->symbols);
  g_clear_pointer(&scope->families, g_hash_table_unref);
  g_free(scope);
}

static Scope *add_scope(Resolver *resolver, Scope *outer, PtxFunction *function) {
  Scope *scope = g_new(Scope, 1);
  *scope = (Scope){outer, function, g_hash_table_new(g_str_hash, g_str_equal), NULL};
  g_ptr_array_add(resolver->scopes, scope);
  return scope;
}

static PtxSymbol *add_symbol(Scope *scope, PtxSymbolKind kind, const char *name,
                             const PtxStatement *declaration) {
  GPtrArray *symbols = scope->function->symbols;
  size_t size = strlen(name) + 1;
  PtxSymbol *symbol = g_malloc(sizeof *symbol + size);
  *symbol = (PtxSymbol){kind, NULL, symbols->len, declaration};
  symbol->name = memcpy(symbol + 1, name, size);
  g_ptr_array_add(symbols, symbol);
  g_hash_table_insert(scope->symbols, (char *)symbol->name, symbol);
  return symbol;
}

// Returns the function's outermost scope, which has its parameters and all that it does not
// declare.
static Scope *add_function(Resolver *resolver, const PtxStatement *header) {
  PtxFunction *function = g_new(PtxFunction, 1);
  *function = (PtxFunction){.header = header,
                            .body = header ? header + 1 : NULL,
                            .index = resolver->functions->len,
                            .symbols = g_ptr_array_new_with_free_func(g_free)};
  g_ptr_array_add(resolver->functions, function);
  Scope *scope = add_scope(resolver, NULL, function);
  if (!header)
    return scope;

  g_hash_table_insert(resolver->functions_by_name, (char *)ptx_operand(header, 0)->name, function);
  FOR_EACH (PtxStatement, result, header->signature->results) {
    add_symbol(scope, ptx_declares(result, "reg") ? SYMBOL_REGISTER : SYMBOL_VARIABLE,
               ptx_operand(result, 0)->name, result);
  }
  for (unsigned i = 0; i < header->signature->parameters->len; i++) {
    const PtxStatement *parameter = AT(PtxStatement, header->signature->parameters, i);
    add_symbol(scope, SYMBOL_PARAMETER, ptx_operand(parameter, 0)->name, parameter)->position = i;
  }
  return scope;
}

static void add_label(Resolver *resolver, Scope *scope, PtxStatement *label) {
  if (g_hash_table_contains(scope->symbols, label->words[0]))
    fail(resolver, label, "this scope already has the label ", label->words[0]);
  label->label = add_symbol(scope, SYMBOL_LABEL, label->words[0], label);
}

// The reader has checked that braces match, and that one follows each header.
static void find_scopes(Resolver *resolver, const GArray *statements) {
  Scope *file = add_function(resolver, NULL);
  Scope *scope = file;
  for (unsigned i = 0; i < statements->len && !resolver->error; i++) {
    PtxStatement *statement = AT(PtxStatement, statements, i);
    resolver->scope_at[i] = scope;
    if (statement->kind == PTX_FUNCTION && scope != file) {
      fail(resolver, statement, "a function cannot be defined inside braces", NULL);
    } else if (statement->kind == PTX_FUNCTION) {
      scope = add_function(resolver, statement);
    } else if (statement->kind == PTX_OPEN) {
      scope = add_scope(resolver, scope, scope->function);
    } else if (statement->kind == PTX_LABEL) {
      add_label(resolver, scope, statement);
    } else if (statement->kind == PTX_CLOSE) {
      g_assert(scope->outer);
      scope = scope->outer;
      if (scope->outer || scope == file)
        continue;
      scope->function->end = statement + 1;
      scope = file;
    }
  }
}

static void declare(Scope *scope, const PtxStatement *declaration) {
  bool is_register = !strcmp(declaration->words[0], "reg");
  FOR_EACH (PtxOperand, declared, declaration->operands) {
    if (!is_register || declared->value == 0) {
      add_symbol(scope, is_register ? SYMBOL_REGISTER : SYMBOL_VARIABLE, declared->name,
                 declaration);
      continue;
    }
    if (!scope->families)
      scope->families = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Family family = {declaration, declared->value};
    g_hash_table_insert(scope->families, (char *)declared->name, g_memdup2(&family, sizeof family));
  }
}

// A family's members get their symbols only when they are used, as there may be millions.
static const PtxSymbol *find_in_families(Scope *scope, const char *name) {
  enum { MAX_DIGITS = 10 };

  if (!scope->families)
    return NULL;
  size_t length = strlen(name);
  g_autofree char *prefix = g_strdup(name);
  for (size_t digits = 1; digits < length && digits <= MAX_DIGITS; digits++) {
    const char *number = name + length - digits;
    if (!g_ascii_isdigit(*number))
      break;
    prefix[length - digits] = '\0';
    const Family *family = g_hash_table_lookup(scope->families, prefix);
    if (family && g_ascii_strtoull(number, NULL, 10) < family->count)
      return add_symbol(scope, SYMBOL_REGISTER, name, family->declaration);
  }
  return NULL;
}

static const PtxSymbol *find_in_scope(Scope *scope, const char *name) {
  const PtxSymbol *symbol = g_hash_table_lookup(scope->symbols, name);
  return symbol ? symbol : find_in_families(scope, name);
}

// The register that a name such as r.x or r.b0 is a part of, or NULL.
static const PtxSymbol *find_whole_register(Scope *scope, const char *name) {
  g_autofree char *whole = g_strndup(name, strcspn(name, "."));
  const PtxSymbol *symbol = NULL;
  for (; scope && !symbol; scope = scope->outer)
    symbol = find_in_scope(scope, whole);
  return symbol && ptx_is_register(symbol) ? symbol : NULL;
}

static void resolve_operand(const Resolver *resolver, Scope *scope, PtxOperand *operand) {
  if (operand->name && strchr(operand->name, '.')) {
    operand->symbol = find_whole_register(scope, operand->name);
    operand->selects = operand->symbol != NULL;
  }
  while (operand->name && !operand->symbol) {
    operand->symbol = find_in_scope(scope, operand->name);
    if (scope->outer) {
      scope = scope->outer;
    } else if (!operand->symbol) {
      PtxSymbol *outside = add_symbol(scope, SYMBOL_OUTSIDE, operand->name, NULL);
      outside->function = g_hash_table_lookup(resolver->functions_by_name, operand->name);
      operand->symbol = outside;
    }
  }
}

static bool is_branch_table(const PtxStatement *statement) {
  return statement->kind == PTX_DECLARATION && !strcmp(statement->words[0], "branchtargets");
}

static bool is_label(const PtxOperand *operand) {
  return operand && operand->symbol && operand->symbol->kind == SYMBOL_LABEL;
}

static void check_label(Resolver *resolver, const PtxStatement *statement,
                        const PtxOperand *operand) {
  if (!is_label(operand))
    fail(resolver, statement, "no label in scope has the name ", operand ? operand->name : NULL);
}

static void check_statement(Resolver *resolver, const PtxStatement *statement,
                            const PtxStatement *last) {
  if (ptx_is(statement, "bra")) {
    check_label(resolver, statement, ptx_operand(statement, 0));
  } else if (ptx_is(statement, "brx")) {
    const PtxOperand *table = ptx_operand(statement, 1);
    const PtxStatement *label = is_label(table) ? table->symbol->declaration : last;
    if (label == last || !is_branch_table(label + 1))
      fail(resolver, statement, "this branch has no table of targets", NULL);
  } else if (is_branch_table(statement)) {
    FOR_EACH (PtxOperand, target, statement->operands) {
      check_label(resolver, statement, target);
    }
  } else if (ptx_is(statement, "call") && !ptx_callee(statement)) {
    fail(resolver, statement, "this call names no function", NULL);
  }
}

GPtrArray *ptx_resolve(GArray *statements, char **error) {
  g_autoptr(GHashTable) functions_by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func(free_scope);
  g_autofree Scope **scope_at = g_new(Scope *, statements->len);
  Resolver resolver = {g_ptr_array_new_with_free_func(free_function), functions_by_name, scopes,
                       scope_at, NULL};
  find_scopes(&resolver, statements);

  for (unsigned i = 0; i < statements->len && !resolver.error; i++) {
    PtxStatement *statement = AT(PtxStatement, statements, i);
    if (statement->kind == PTX_INSTRUCTION || is_branch_table(statement)) {
      resolve_operand(&resolver, scope_at[i], &statement->guard);
      FOR_EACH (PtxOperand, operand, statement->operands) {
        resolve_operand(&resolver, scope_at[i], operand);
      }
      check_statement(&resolver, statement, AT(PtxStatement, statements, statements->len - 1));
    } else if (statement->kind == PTX_DECLARATION) {
      declare(scope_at[i], statement);
    }
  }
  *error = resolver.error;
  return resolver.functions;
}

bool ptx_is_register(const PtxSymbol *symbol) {
  return symbol->kind == SYMBOL_REGISTER ||
         (symbol->kind == SYMBOL_PARAMETER && ptx_declares(symbol->declaration, "reg"));
}

const PtxOperand *ptx_branch_targets(const PtxStatement *statement, unsigned *count) {
  *count = ptx_is(statement, "bra");
  if (!ptx_is(statement, "brx"))
    return *count ? ptx_operand(statement, 0) : NULL;
  const PtxStatement *table = ptx_operand(statement, 1)->symbol->declaration + 1;
  *count = table->operands->len;
  return (const PtxOperand *)table->operands->data;
}
