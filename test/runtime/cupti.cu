// What CUPTI's documents allow for: other clients, repeated grid ids and missing records.
// REQUIRES: cpu-device
// RUN: flopmeter c++ --device cpu -c %s -DUNCOUNTED --plugin-options=uncounted -o uncounted.o
// RUN: flopmeter c++ --device cpu %s uncounted.o -L%build/test -lmock-cupti -o app
// DEFINE: %{run} = env LD_LIBRARY_PATH=%build/test:${LD_LIBRARY_PATH:-/nowhere} FLOPMETER_CUPTI=libmock-cupti.so flopmeter run --device cpu -o profile ./app --

// The library is loaded, but not in use.
// RUN: %{run} replays
// RUN: flopmeter report profile --by launch --format csv --columns kernel,time_ns,status | FileCheck %s
// CHECK: replayed,100,complete
// CHECK-NEXT: replayed,200,complete
// CHECK-NEXT: replayed,300,complete
// CHECK-NOT: not counted

// RUN: %{run} other-ids && flopmeter report profile --format json | grep '"complete": true'
// RUN: %{run} no-timestamps && flopmeter report profile | grep 'no room for the timestamps'
// RUN: %{run} subscribes && flopmeter report profile | grep 'the program uses CUPTI itself'
// RUN: %{run} uncounted 2>&1 | grep 'not counted.*unseen'
// RUN: flopmeter report profile --format csv | grep '^unseen,.*not counted'
#include "work.h"
#include <string>

#ifdef UNCOUNTED
WORKER(unseen)
#else
KERNEL unseen(int steps, float *x);
extern "C" void mock_kernel(const char *name, unsigned grid_id, u64 nanoseconds);
extern "C" int cuptiSubscribe(void **subscriber, void *callback, void *context);

KERNEL replayed(unsigned *id) {
  *id = __nvvm_read_ptx_sreg_gridid();
}

int main(int, char **words) {
  std::string how = words[1];
  unsigned *id = filled(1, 0u);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  replayed<<<1, 1, 0, cudaStreamPerThread>>>(id);
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  unsigned first_id = 0;
  for (u64 replay = 1; replay <= 3; replay++) {
    CHECK(cudaGraphLaunch(executable, nullptr));
    unsigned own_id = download(id, 1)[0];
    first_id = replay == 1 ? own_id : first_id;
    REQUIRE(own_id == first_id);
    mock_kernel("replayed", how == "other-ids" ? 1000 + replay : own_id,
                how == "no-timestamps" ? 0 : 100 * replay);
  }
  void *subscriber;
  if (how == "subscribes")
    REQUIRE(cuptiSubscribe(&subscriber, nullptr, nullptr) == 0);
  if (how == "uncounted")
    unseen<<<1, 32>>>(1, filled(32, 0.f));
}
#endif
