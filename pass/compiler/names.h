// From symbols to the names in the source.
#ifndef FLOPMETER_PASS_COMPILER_NAMES_H
#define FLOPMETER_PASS_COMPILER_NAMES_H

// Free with g_free.
char *demangle_symbol(const char *symbol);
// A function's own name, without its scope or its parameters, as line tables have it.
char *short_name(const char *symbol);

#endif
