// The version of all in this folder. A runtime counts only objects that were built for its own.
#ifndef FLOPMETER_ABI_VERSION_H
#define FLOPMETER_ABI_VERSION_H

enum { ABI_VERSION = 3 };

#endif
