// Ranks write profiles that do not clash, and the report merges them.
// REQUIRES: mpirun
// RUN: flopmeter c++ --device cpu %s $(mpicc --showme:compile) $(mpicc --showme:link) -DOMPI_SKIP_MPICXX -o job
// RUN: mpirun --oversubscribe -n 3 ./job 2>&1 | FileCheck %s --check-prefix=SUMMARY
// SUMMARY-COUNT-1: rank 0 of 3
// SUMMARY-NOT: counted on
// RUN: flopmeter report job.*.rank[012].*.flopmeter --format csv --columns kernel,launches,flops,imbalance | grep -x uneven,3,384,1.5
// RUN: flopmeter report job.*.flopmeter --by rank --format csv --columns rank,flops | tr '\n' ' ' | grep '0,64 1,128 2,192'
// RUN: flopmeter report job.*.rank[01].* | grep "This covers 2 of the job's 3 ranks"
// RUN: not flopmeter report job.*.rank0.* job.*.rank0.* 2>&1 | grep 'profiles of the same process'

// One name for all ranks is made safe, under any launcher.
// RUN: flopmeter run --device cpu -o named mpirun -- --oversubscribe -n 2 ./job && ls named.rank0 named.rank1
// RUN: env PMI_RANK=4 PMI_SIZE=8 FLOPMETER_OUTPUT=mpich ./job alone && ls mpich.rank4
// RUN: env SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 FLOPMETER_OUTPUT=slurm-%%r ./job alone && ls slurm-5
// RUN: flopmeter run --device cpu -o twice sh -- -c './job alone; ./job alone' && ls twice twice.1
#include "work.h"
#include <mpi.h>

WORKER(uneven)

int main(int count, char **) {
  int rank = 0;
  if (count == 1) {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  uneven<<<1, 32>>>(rank + 1, filled(32, 0.f));
  if (count == 1)
    MPI_Finalize();
}
