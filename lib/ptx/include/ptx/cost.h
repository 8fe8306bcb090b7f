// What one thread pays for executing a PTX instruction once.
#ifndef FLOPMETER_PTX_COST_H
#define FLOPMETER_PTX_COST_H

#include "ptx/types.h"

// What of an operand's value multiplies a charge.
typedef enum {
  SCALE_VALUE,
  SCALE_SIXTEENTHS,
  SCALE_UNLESS,   // 1 if the predicate is false.
  SCALE_SET_BITS, // Of a 16-bit mask.
  SCALE_FIELDS    // The product of two fields, if a third has an accepted value, and otherwise 0.
} PtxScale;

// A field without width is left out.
typedef struct {
  uint8_t shift, width;
} PtxField;

typedef struct {
  const PtxOperand *operand;
  PtxScale scale;
  PtxField fields[2], selector;
  uint64_t accepted; // A bit for each value of the selector.
} PtxFactor;

uint64_t ptx_factor_value(const PtxFactor *factor, uint64_t operand);

// How the lanes of a warp share an access.
typedef enum {
  LAYOUT_OPAQUE,     // It does not go through the load and store units.
  LAYOUT_PER_THREAD, // Each asks for `amount` bytes at its own address.
  LAYOUT_ROWS,       // The first lanes each give the address of a row of MATRIX_ROW_BYTES.
  LAYOUT_TILE        // All give the address of one tile.
} PtxLayout;

enum { MATRIX_ROW_BYTES = 16 };

// A line is a row or a column, whichever is contiguous.
typedef struct {
  unsigned lines, line_elements, element_bits;
  const PtxOperand *stride; // In elements; NULL if the lines follow each other.
} PtxTile;

typedef struct {
  Metric metric; // Unless this is an access.
  uint64_t amount;
  unsigned factor_count; // 0 if the amount is final.
  PtxFactor factors[2];

  bool is_access;
  AccessKind access;
  Space space;
  const PtxOperand *address;
  PtxLayout layout;
  PtxTile tile;
} PtxCharge;

typedef struct {
  unsigned count;
  PtxCharge charges[6];
} PtxCost;

// Any instruction without a known cost is charged one METRIC_UNKNOWN_OPS.
PtxCost ptx_cost(const PtxProgram *program, const PtxStatement *statement);
// Whether a function is one of those that the driver provides, such as vprintf.
bool ptx_is_system_call(const char *name);
// Whether the opcode has a row in the cost table, if only one that says its cost cannot be known.
bool ptx_is_classified(const PtxStatement *statement);

#endif
