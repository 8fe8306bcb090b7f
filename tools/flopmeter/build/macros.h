// Gives -D the meaning that it has for nvcc.
#ifndef FLOPMETER_COMMAND_BUILD_MACROS_H
#define FLOPMETER_COMMAND_BUILD_MACROS_H

#include "cli.h"

// "A=1,B" is two definitions. "A=1,2", "A=f(x,y)" and "A=x\,y" are one each.
GPtrArray *split_definitions(const char *list);
// The flag for clang that makes one definition. Free with g_free.
char *definition_flag(const char *definition);

#endif
