// Numbers that belong to no one part.
#ifndef FLOPMETER_ABI_CONSTANTS_H
#define FLOPMETER_ABI_CONSTANTS_H

#define NANOSECONDS_A_SECOND 1000000000ull
// 2^64 divided by the golden ratio. Multiplying by it spreads a number over all bits.
#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ull

#endif
