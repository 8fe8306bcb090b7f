// Exchanges between the lanes of a warp. The member mask is each instruction's last operand.
#include "engine/run/run.h"

enum { LANE_MASK = WARP_SIZE - 1 };

static void shuffle(const Meeting *meeting) {
  FOR_EACH_LANE (lane, meeting->lanes) {
    const Operation *op = meeting->op[lane];
    const uint64_t *in = inputs_of(meeting, lane);
    int own = (int)lane;
    int offset = (int)(in[1] % WARP_SIZE);
    int segment = (int)(in[2] >> 8 & LANE_MASK);
    int limit = (own & segment) | ((int)(in[2] & LANE_MASK) & ~segment);
    int source = HAS(op, up)     ? own - offset
                 : HAS(op, down) ? own + offset
                 : HAS(op, bfly) ? own ^ offset
                                 : (own & segment) | (offset & ~segment);
    bool in_range = HAS(op, up) ? source >= limit : source <= limit;
    meeting->out[lane][0] =
        in_range && meeting->lanes >> source & 1 ? inputs_of(meeting, source)[0] : in[0];
    if (op->results > 1)
      meeting->out[lane][1] = in_range;
  }
}

static void vote(const Meeting *meeting) {
  const Operation *op = operation_of(meeting);
  uint32_t yes = 0;
  FOR_EACH_LANE (lane, meeting->lanes) {
    yes |= (uint32_t)(inputs_of(meeting, lane)[0] & 1) << lane;
  }
  bool all = yes == meeting->lanes;
  FOR_EACH_LANE (lane, meeting->lanes) {
    meeting->out[lane][0] = HAS(op, ballot) ? yes
                            : HAS(op, all)  ? all
                            : HAS(op, any)  ? yes != 0
                                            : all || !yes;
  }
}

static void match(const Meeting *meeting) {
  const Operation *op = operation_of(meeting);
  uint64_t values[WARP_SIZE];
  FOR_EACH_LANE (lane, meeting->lanes) {
    values[lane] = low_bits(inputs_of(meeting, lane)[0], op->types[0].bits);
  }
  for (uint32_t left = meeting->lanes, same = 0; left; left &= ~same, same = 0) {
    FOR_EACH_LANE (lane, left) {
      same |= (uint32_t)(values[lane] == values[__builtin_ctz(left)]) << lane;
    }
    FOR_EACH_LANE (lane, same) {
      meeting->out[lane][0] = HAS(op, any) || same == meeting->lanes ? same : 0;
      if (meeting->op[lane]->results > 1)
        meeting->out[lane][1] = same == meeting->lanes;
    }
  }
}

static void reduce(const Meeting *meeting) {
  const Operation *op = operation_of(meeting);
  int64_t result = integer_of(op->types[0], inputs_of(meeting, __builtin_ctz(meeting->lanes))[0]);
  FOR_EACH_LANE (lane, meeting->lanes & (meeting->lanes - 1)) {
    int64_t value = integer_of(op->types[0], inputs_of(meeting, lane)[0]);
    result = HAS(op, add)   ? result + value
             : HAS(op, min) ? MIN(result, value)
             : HAS(op, max) ? MAX(result, value)
             : HAS(op, and) ? result & value
             : HAS(op, or)  ? result | value
                            : result ^ value;
  }
  FOR_EACH_LANE (lane, meeting->lanes) {
    meeting->out[lane][0] = result;
  }
}

void native_shfl(const Operation *op, uint64_t *out) {
  meet(out[op->operands - 1], shuffle, op, out);
}

void native_vote(const Operation *op, uint64_t *out) {
  meet(out[op->operands - 1], vote, op, out);
}

void native_match(const Operation *op, uint64_t *out) {
  meet(out[op->operands - 1], match, op, out);
}

void native_redux(const Operation *op, uint64_t *out) {
  meet(out[op->operands - 1], reduce, op, out);
}
