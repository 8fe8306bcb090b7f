// Tensor-core instructions. Each gathers whole matrices from the warp, works on them in doubles
// (which hold all inputs exactly) and deals the result out again. mma's layouts are the PTX ISA's;
// wmma's are unspecified, and here simply run through the matrix row by row.
#include "engine/run/run.h"
#include <math.h>
#include <string.h>

enum { MAX_ELEMENTS = 16 * 256, QUAD = 4, QUAD_PAIRS = 4 };

typedef enum { ROLE_A, ROLE_B, ROLE_C } Role;

typedef struct {
  Role role;
  PtxType type;
  unsigned rows, columns, registers, per_register;
  bool is_wmma, is_quad_pair, column_major;
} Fragment;

static Fragment fragment_of(const Operation *op, Role role, PtxType type, bool is_wmma) {
  PtxShape shape = op->shape;
  Fragment fragment = {.role = role,
                       .type = type,
                       .is_wmma = is_wmma,
                       .per_register = MAX(32u / type.bits, 1),
                       .rows = role == ROLE_B ? shape.k : shape.m,
                       .columns = role != ROLE_A ? shape.n
                                  : HAS(op, sp)  ? shape.k / 2
                                                 : shape.k,
                       .is_quad_pair = !is_wmma && shape.m == 8 && shape.k == 4 && type.bits < 64,
                       .column_major = role != ROLE_C && op->column_major[role]};
  fragment.registers = fragment.rows * fragment.columns / fragment.per_register /
                       (fragment.is_quad_pair ? 2 * QUAD : WARP_SIZE);
  if (is_wmma && role != ROLE_C && type.fraction_bits == 10 && type.bits == 16)
    fragment.registers = 8; // With copies.
  return fragment;
}

// The place of a lane's element in a row-major matrix; quad-pairs have a matrix each.
static unsigned position(const Fragment *fragment, unsigned lane, unsigned element) {
  unsigned size = fragment->rows * fragment->columns;
  unsigned per = fragment->per_register;
  unsigned index = element / per;
  unsigned group = lane / QUAD;
  unsigned member = lane % QUAD;
  unsigned row;
  unsigned column;
  if (fragment->is_wmma)
    return (lane * fragment->registers * per + element) % size;
  if (fragment->is_quad_pair) {
    unsigned half = lane / 16 * QUAD;
    unsigned major = fragment->column_major ? element : member;
    unsigned minor = fragment->column_major ? member : element;
    if (fragment->role == ROLE_C && fragment->type.bits == 32) {
      major = (lane & 1) + (element & 2);
      minor = (element & 5) + (lane & 2);
    }
    row = major + (fragment->role == ROLE_B ? 0 : half);
    column = minor + (fragment->role == ROLE_B ? half : 0);
    return group % QUAD_PAIRS * size + row * fragment->columns + column;
  }
  unsigned row_blocks = fragment->role == ROLE_A ? fragment->rows / 8 : 1;
  unsigned along = (index / row_blocks * QUAD + member) * per + element % per;
  if (fragment->role == ROLE_A) {
    row = group + 8 * (index % row_blocks);
    column = along;
  } else if (fragment->role == ROLE_B) {
    row = along;
    column = group;
  } else {
    row = group + 8 * (element / 2);
    column = 2 * member + element % 2;
  }
  return row * fragment->columns + column;
}

static uint64_t element_bits(const Fragment *fragment, const uint64_t *registers,
                             unsigned element) {
  return low_bits(registers[element / fragment->per_register] >>
                      (element % fragment->per_register * fragment->type.bits),
                  fragment->type.bits);
}

static void set_element_bits(const Fragment *fragment, uint64_t *registers, unsigned element,
                             uint64_t bits) {
  uint64_t *word = &registers[element / fragment->per_register];
  unsigned shift = element % fragment->per_register * fragment->type.bits;
  *word = (shift ? *word : 0) | low_bits(bits, fragment->type.bits) << shift;
}

// Returns the index of the operand after the fragment.
static unsigned gather(const Meeting *meeting, const Fragment *fragment, unsigned first,
                       double *matrix) {
  FOR_EACH_LANE (lane, meeting->lanes) {
    for (unsigned i = 0; i < fragment->registers * fragment->per_register; i++) {
      uint64_t bits = element_bits(fragment, inputs_of(meeting, lane) + first, i);
      matrix[position(fragment, lane, i)] = fragment->type.kind == TYPE_FLOAT
                                                ? ptx_decode(fragment->type, bits)
                                                : (double)integer_of(fragment->type, bits);
    }
  }
  return first + fragment->registers;
}

// Where a kept element of a sparse A belongs. Each two-bit index places a unit within four: a half
// of a tf32, one 16-bit or 8-bit value, or a pair of 4-bit values.
static unsigned dense_column(const Meeting *meeting, const Fragment *a, unsigned metadata,
                             unsigned row, unsigned column) {
  unsigned bits = a->type.bits;
  unsigned unit = bits == 32 ? 2 * column : bits == 4 ? column / 2 : column;
  unsigned threads = a->columns * MAX(bits, 16) / (bits == 4 ? 256 : 128);
  unsigned selector = inputs_of(meeting, 0)[metadata + 1];
  unsigned thread = bits >= 16 ? unit / 8 : unit / 16 * 2 + row / 8;
  unsigned shift = bits >= 16 ? row / 8 * 16 + unit % 8 * 2 : unit % 16 * 2;
  unsigned place =
      unit / 2 * 4 +
      (inputs_of(meeting, row % 8 * QUAD + (selector * threads + thread) % QUAD)[metadata] >>
           shift &
       3);
  return bits == 32 ? place / 2 : bits == 4 ? place * 2 + column % 2 : place;
}

static uint64_t result_bits(const Operation *op, PtxType type, double sum) {
  if (type.kind == TYPE_FLOAT)
    return ptx_encode(type, sum, ROUND_NEAREST, HAS(op, satfinite));
  return (int64_t)(HAS(op, satfinite) ? CLAMP(sum, INT32_MIN, INT32_MAX) : sum);
}

static void multiply(const Meeting *meeting, bool is_wmma) {
  const Operation *op = operation_of(meeting);
  PtxType half = {TYPE_FLOAT, 16, 1, 5, 10};
  bool names_inputs = op->types[2].kind != TYPE_NONE;
  Fragment d = fragment_of(op, ROLE_C, op->types[0], is_wmma);
  Fragment c = fragment_of(op, ROLE_C, op->types[names_inputs ? 3 : 1], is_wmma);
  Fragment a = fragment_of(op, ROLE_A, names_inputs ? op->types[1] : half, is_wmma);
  Fragment b = fragment_of(op, ROLE_B, names_inputs ? op->types[2] : half, is_wmma);
  if (meeting->lanes != ~0u)
    fault(FAULT_INSTRUCTION, "a matrix instruction needs all 32 lanes of its warp");
  if (op->shape.m * op->shape.k > MAX_ELEMENTS)
    cpu_refuse("a matrix of this shape");
  double left[MAX_ELEMENTS];
  double right[MAX_ELEMENTS];
  double sums[MAX_ELEMENTS / 8];
  unsigned metadata =
      gather(meeting, &c, gather(meeting, &b, gather(meeting, &a, 0, left), right), sums);

  for (unsigned row = 0; row < a.rows * (a.is_quad_pair ? QUAD_PAIRS : 1); row++) {
    for (unsigned k = 0; k < a.columns; k++) {
      double factor = left[row * a.columns + k];
      double *sum = &sums[(size_t)row * b.columns];
      const double *others =
          &right[(size_t)(row / a.rows * b.rows +
                          (HAS(op, sp) ? dense_column(meeting, &a, metadata, row, k) : k)) *
                 b.columns];
      for (unsigned n = 0; n < b.columns; n++) {
        if (HAS(op, xor)) {
          sum[n] += factor != others[n];
        } else if (a.type.bits < 64) {
          sum[n] += factor * others[n];
        } else {
          sum[n] = rounding_of(op) ? ptx_round_directed(BASIC_FMA, false, rounding_of(op), factor,
                                                        others[n], sum[n])
                                   : fma(factor, others[n], sum[n]);
        }
      }
    }
  }

  FOR_EACH_LANE (lane, meeting->lanes) {
    for (unsigned i = 0; i < d.registers * d.per_register; i++) {
      set_element_bits(&d, meeting->out[lane], i,
                       result_bits(op, d.type, sums[position(&d, lane, i)]));
    }
  }
}

static void multiply_mma(const Meeting *meeting) {
  multiply(meeting, false);
}

static void multiply_wmma(const Meeting *meeting) {
  multiply(meeting, true);
}

static void transfer_fragment(const Meeting *meeting) {
  const Operation *op = operation_of(meeting);
  Fragment fragment = fragment_of(op,
                                  HAS(op, a)   ? ROLE_A
                                  : HAS(op, b) ? ROLE_B
                                               : ROLE_C,
                                  op->types[0], true);
  unsigned bits = fragment.type.bits;
  unsigned stride_operand = 1 + (HAS(op, store) ? fragment.registers : 0);
  bool by_columns = op->column_major[0],
       has_stride = stride_operand < (unsigned)(op->operands - op->results);
  FOR_EACH_LANE (lane, meeting->lanes) {
    const uint64_t *in = inputs_of(meeting, lane);
    uint64_t stride = by_columns ? fragment.rows : fragment.columns;
    if (has_stride)
      stride = (uint32_t)in[stride_operand];
    for (unsigned i = 0; i < fragment.registers * fragment.per_register; i++) {
      unsigned row = position(&fragment, lane, i) / fragment.columns;
      unsigned column = position(&fragment, lane, i) % fragment.columns;
      uint64_t bit = (by_columns ? column * stride + row : row * stride + column) * bits;
      uint64_t word = HAS(op, store) ? element_bits(&fragment, in + 1, i) : 0;
      char *address = (char *)in[0] + bit / 8;
      if (HAS(op, store)) {
        memcpy(address, &word, bits / 8);
      } else {
        memcpy(&word, address, MAX(bits / 8, 1));
        set_element_bits(&fragment, meeting->out[lane], i, word >> bit % 8);
      }
    }
  }
}

// Eight lanes give the rows of each 8x8 matrix. Every lane gets two neighbours in a row, or in a
// column.
static void load_matrices(const Meeting *meeting) {
  const Operation *op = operation_of(meeting);
  if (meeting->lanes != ~0u)
    fault(FAULT_INSTRUCTION, "ldmatrix needs all 32 lanes of its warp");
  FOR_EACH_LANE (lane, meeting->lanes) {
    for (unsigned matrix = 0; matrix < op->results; matrix++) {
      uint64_t pair = 0;
      for (unsigned i = 0; i < 2; i++) {
        unsigned across = lane / QUAD;
        unsigned along = lane % QUAD * 2 + i;
        const uint16_t *row = (const uint16_t *)low_bits(
            inputs_of(meeting, matrix * 8 + (HAS(op, trans) ? along : across))[0], 32);
        pair |= (uint64_t)row[HAS(op, trans) ? across : along] << (16 * i);
      }
      meeting->out[lane][matrix] = pair;
    }
  }
}

static void transpose(const Meeting *meeting) {
  if (meeting->lanes != ~0u)
    fault(FAULT_INSTRUCTION, "movmatrix needs all 32 lanes of its warp");
  FOR_EACH_LANE (lane, meeting->lanes) {
    unsigned source = lane % QUAD * 2 * QUAD + lane / QUAD / 2;
    unsigned shift = lane / QUAD % 2 * 16;
    meeting->out[lane][0] = low_bits(inputs_of(meeting, source)[0] >> shift, 16) |
                            low_bits(inputs_of(meeting, source + QUAD)[0] >> shift, 16) << 16;
  }
}

void native_mma(const Operation *op, uint64_t *out) {
  meet(~0u, multiply_mma, op, out);
}

void native_wmma(const Operation *op, uint64_t *out) {
  meet(~0u, HAS(op, mma) ? multiply_wmma : transfer_fragment, op, out);
}

void native_ldmatrix(const Operation *op, uint64_t *out) {
  meet(~0u, load_matrices, op, out);
}

void native_movmatrix(const Operation *op, uint64_t *out) {
  meet(~0u, transpose, op, out);
}
