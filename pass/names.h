// From symbols to the names in the source.
#ifndef FLOPMETER_NAMES_H
#define FLOPMETER_NAMES_H

// Free with g_free.
char *demangle_symbol(const char *symbol);

#endif
