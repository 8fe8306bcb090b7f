// Iteration over GLib arrays, for the pass and the tools.
#ifndef FLOPMETER_SUPPORT_ARRAYS_H
#define FLOPMETER_SUPPORT_ARRAYS_H

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): Type and item are a type and a declarator.
// Visits each element of a GArray by pointer. The array must not grow meanwhile.
#define FOR_EACH(Type, item, array)                                                                \
  for (Type *item = (Type *)(array)->data; item && item < (Type *)(array)->data + (array)->len;    \
       item++)

#define NEW_ARRAY(Type) g_array_new(FALSE, TRUE, sizeof(Type))
#define AT(Type, array, index) (&g_array_index(array, Type, index))
// Appends a value given as an initialiser list.
#define PUSH(Type, array, ...) g_array_append_vals(array, &(Type){__VA_ARGS__}, 1)
// NOLINTEND(bugprone-macro-parentheses)

#endif
