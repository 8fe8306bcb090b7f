// PTX's types and matrix shapes. Freestanding, since the CPU device compiles it into bitcode.
#ifndef FLOPMETER_PTX_SCALAR_H
#define FLOPMETER_PTX_SCALAR_H

typedef enum {
  TYPE_NONE,
  TYPE_PREDICATE,
  TYPE_BITS,
  TYPE_UNSIGNED,
  TYPE_SIGNED,
  TYPE_FLOAT
} PtxTypeKind;

typedef struct {
  unsigned char kind;
  unsigned char bits;  // Of one lane, as stored.
  unsigned char lanes; // 2 for f16x2.
  unsigned char exponent_bits, fraction_bits;
} PtxType;

typedef struct {
  unsigned m, n, k;
} PtxShape;

// What tells apart the floating-point types of one size.
enum { HALF_EXPONENT_BITS = 5, BFLOAT_FRACTION_BITS = 7, SINGLE_FRACTION_BITS = 23 };

#endif
