// Files of different jobs are never summed, and a job with a rank missing is not complete.
// RUN: flopmeter c++ %s -o app
// RUN: job() { for rank in $1; do PMI_RANK=$rank PMI_SIZE=$2 flopmeter run -o p ./app -- $3; done; }
// DEFINE: %{flops} = flopmeter report --format csv --columns flops,status

// RUN: job '0 1 2' 3 1 && %{flops} p.rank? | grep -x 192,complete
// RUN: job '0 1' 2 2 && %{flops} p.rank[01] | grep -x 256,complete
// RUN: not %{flops} p.rank? 2>&1 | grep 'different jobs: their numbers of ranks differ'
// RUN: not %{flops} p.rank0 p.rank1.previous 2>&1 | grep "different jobs: one of them is a previous run's"
// RUN: job 0 2 3 && not %{flops} p.rank[01] 2>&1 | grep 'different jobs: one is left from an earlier run'

// RUN: rm p.* && SLURM_JOB_ID=7 job 0 2 1 && SLURM_JOB_ID=8 job 1 2 1
// RUN: not flopmeter check p.rank? --expect 'k: flops > 0' 2>&1 | grep 'different jobs: their launcher'
// RUN: not flopmeter check p.rank0 --total --expect 'k: flops = 64'
// RUN: flopmeter check p.rank0 --total --expect 'k: flops = 64' --allow-incomplete
// RUN: flopmeter report p.rank0 --format json | grep '"complete": false'

// A rank that launches nothing is not missing.
// RUN: rm p.* && job 0 2 1 && job 1 2 0 && %{flops} p.rank? | grep -x 64,complete

// A folder's name is no pattern.
// RUN: mkdir 5%%p%%n && cd 5%%p%%n && flopmeter run ../app -- 1 && %{flops} app.flopmeter | grep -x 64,complete
#include "work.h"

WORKER(k)

int main(int, char **words) {
  int steps = atoi(words[1]);
  if (steps > 0)
    k<<<1, 32>>>(steps, filled(32, 0.f));
}
