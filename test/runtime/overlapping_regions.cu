// A region's total is exact when one kernel overlaps itself in several regions. The launches wait
// for each other, so they only finish if they do overlap.
// RUN: flopmeter c++ %s -o regions
// RUN: flopmeter run -o profile ./regions
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops,status | FileCheck %s
// CHECK-NOT: (none)
// CHECK: graphs/0,3,192,complete
// CHECK: streams/5,10,3840,complete
// CHECK: threads/2,1,192,complete

// Where they cannot be told apart, no interface gives a part as the whole.
// RUN: %late_drains flopmeter run -o profile ./regions
// RUN: flopmeter report profile --by region --format csv --columns region,launches,flops,status | FileCheck %s
// RUN: flopmeter run -o profile ./regions -- inseparable
// RUN: flopmeter report profile --by region --format csv --columns region,flops,status 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: sized,192,complete
// MIXED: Regions are incomplete
// RUN: flopmeter report profile --by region --format json | grep '"complete": false'
// RUN: flopmeter check profile --total --expect 'reads_size: flops = 192'
#include "work.h"
#include <flopmeter.h>
#include <string>
#include <thread>

enum { STREAMS = 6 };

__device__ __noinline__ void callee(int steps, float *x) {
  work(steps, x);
}

__device__ void (*pointer)(int, float *) = callee;

__device__ void await(int parties, int *arrived) {
  if (threadIdx.x == 0)
    atomicAdd(arrived, 1);
  while (*(volatile int *)arrived < parties)
    continue;
}

KERNEL meet(int steps, int parties, int *arrived, float *x) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = 0;
  pointer(steps, staged);
  x[threadIdx.x] = staged[threadIdx.x];
  await(parties, arrived);
}

KERNEL reads_size(int steps, int *arrived, float *x, unsigned *size) {
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(*size));
  work(steps, x);
  await(2, arrived);
}

static cudaStream_t streams[STREAMS];
static float *x;

static void launch(int part, int parties, int *arrived) {
  meet<<<1, 32, 32 * sizeof(float), streams[part]>>>(part + 1, parties, arrived, x + 32 * part);
}

static void require_totals(const std::string &outer, int parts, int rounds) {
  for (int part = 0; part < parts; part++) {
    uint64_t flops;
    std::string path = outer + "/" + std::to_string(part);
    REQUIRE(flopmeter_total("flops", nullptr, path.c_str(), &flops) == FLOPMETER_OK);
    REQUIRE(flops == 64u * (part + 1) * rounds);
  }
}

static void on_streams() {
  flopmeter::region outer("streams");
  int *arrived = filled(10, 0);
  for (int round = 0; round < 10; round++) {
    for (int part = 0; part < STREAMS; part++) {
      flopmeter::region inner(std::to_string(part).c_str());
      launch(part, STREAMS, arrived + round);
    }
  }
  require_totals("streams", STREAMS, 10);
}

static void on_threads() {
  int *arrived = filled(1, 0);
  std::vector<std::thread> threads;
  for (int part = 0; part < 3; part++) {
    threads.emplace_back([=] {
      flopmeter::region outer("threads");
      flopmeter::region inner(std::to_string(part).c_str());
      launch(part, 3, arrived);
    });
  }
  for (std::thread &thread : threads)
    thread.join();
  require_totals("threads", 3, 1);
}

static void in_graphs() {
  flopmeter::region outer("graphs");
  int *arrived = filled(1, 0);
  cudaGraphExec_t executables[2];
  for (int part = 0; part < 2; part++) {
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(streams[part], cudaStreamCaptureModeGlobal));
    launch(part, 2, arrived);
    CHECK(cudaStreamEndCapture(streams[part], &graph));
    CHECK(cudaGraphInstantiate(&executables[part], graph, 0));
  }
  for (int round = 0; round < 3; round++) {
    for (int part = 0; part < 2; part++) {
      flopmeter::region inner(std::to_string(part).c_str());
      CHECK(cudaGraphLaunch(executables[part], streams[part]));
    }
  }
  require_totals("graphs", 2, 3);
}

static void inseparable() {
  flopmeter::region outer("sized");
  int *arrived = filled(1, 0);
  unsigned *sizes = filled(2, 1u);
  for (int part = 0; part < 2; part++) {
    flopmeter::region inner(std::to_string(part).c_str());
    reads_size<<<1, 32, 0, streams[part]>>>(part + 1, arrived, x + 32 * part, sizes + part);
  }
  uint64_t flops;
  REQUIRE(flopmeter_total("flops", nullptr, "sized/0", &flops) == FLOPMETER_INCOMPLETE);
  REQUIRE(flopmeter_total("flops", nullptr, "sized", &flops) == FLOPMETER_OK && flops == 192);
  REQUIRE(download(sizes, 2) == std::vector<unsigned>(2, 0));
}

int main(int count, char **) {
  for (cudaStream_t &stream : streams)
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  x = filled(32 * STREAMS, 0.f);
  if (count > 1) {
    inseparable();
    return 0;
  }
  on_streams();
  on_threads();
  in_graphs();
}
