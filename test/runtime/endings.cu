// However a program ends, it ends as it would have, and its profile opens and tells the truth.
// RUN: flopmeter c++ %s -o endings
// DEFINE: %{flops} = flopmeter report --format csv --columns flops,status

// RUN: env FLOPMETER_OUTPUT=forks ./endings fork 2> log
// RUN: %{flops} forks* | grep -x 128,complete
// RUN: test $(grep -c 'profile written' log) = 1
// RUN: env FLOPMETER_OUTPUT=early FLOPMETER_WAIT_SECONDS=1 ./endings early-fork
// RUN: %{flops} early* | grep -x 64,complete

// RUN: env FLOPMETER_OUTPUT=late ./endings atexit
// RUN: %{flops} late | grep -x 128,complete
// RUN: env FLOPMETER_OUTPUT=descriptors ./endings descriptors
// RUN: %{flops} descriptors | grep -x 128,complete && test ! -s own-file

// RUN: not --crash env FLOPMETER_OUTPUT=aborted ./endings abort
// RUN: not --crash env FLOPMETER_OUTPUT=killed ./endings kill
// RUN: %{flops} aborted | grep -x 64,incomplete
// RUN: for format in table csv json markdown latex html svg; do flopmeter report killed --format $format | grep -i incomplete; done
// RUN: not flopmeter check killed --expect 'first: flops = 64'

// RUN: env FLOPMETER_OUTPUT=stuck FLOPMETER_CPU_TESTING=strict-exit FLOPMETER_WAIT_SECONDS=1 ./endings stuck 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: %{flops} stuck | grep -x 64,incomplete
// STUCK: INCOMPLETE: launches of for_ever are missing: the device was still busy

// Work that is only slow is waited for, be it many launches or many blocks.
// RUN: env FLOPMETER_OUTPUT=slow FLOPMETER_WAIT_SECONDS=1 ./endings launches
// RUN: flopmeter check slow --total --expect 'tenth_of_a_second: flops = 50'
// RUN: %if no-gpu %{ env FLOPMETER_OUTPUT=slow FLOPMETER_WAIT_SECONDS=1 taskset -c 0 ./endings blocks %}
// RUN: flopmeter check slow --total --expect 'tenth_of_a_second: flops = 50'

// A name means the newest run, however that ended, and the run before it is kept.
// RUN: cp late kept
// RUN: not env FLOPMETER_OUTPUT=kept ./endings fail 2>&1 | grep 'written to .*kept$'
// RUN: %{flops} kept | grep -x 64,complete
// RUN: cmp late kept.previous
// RUN: not --crash env FLOPMETER_OUTPUT=kept ./endings abort
// RUN: %{flops} kept | grep -x 64,incomplete
// RUN: %{flops} kept.previous | grep -x 64,complete
// RUN: not %{flops} kept kept.previous 2>&1 | grep 'kept.previous'
// RUN: not env FLOPMETER_OUTPUT=kept ./endings nothing
// RUN: test ! -e kept && %{flops} kept.previous | grep -x 64,incomplete

// What the program has waited for is in the file. What it has not follows without any CUDA call.
// RUN: for how in _exit copy stream event; do FLOPMETER_OUTPUT=$how ./endings $how; done
// RUN: %{flops} _exit | grep -x 64,incomplete
// RUN: for how in copy stream event; do %{flops} $how | grep -x 128,incomplete; done
// RUN: env FLOPMETER_OUTPUT=unawaited ./endings unawaited

// RUN: env FLOPMETER_OUTPUT=no/such/folder ./endings plain 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// RUN: env FLOPMETER_OUTPUT=/dev/full ./endings plain 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: cannot write the profile {{.*}}: {{No such file or directory|No space left on device}}
// UNWRITABLE: first 1 64
// UNWRITABLE-NOT: profile written
// RUN: (ulimit -f 8; FLOPMETER_OUTPUT=limited ./endings many) 2>&1 | grep 'File too large'
// RUN: %{flops} limited | grep -E '^[1-9][0-9]+,incomplete'
#include "work.h"
#include <csignal>
#include <fcntl.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

WORKER(first)

KERNEL for_ever(volatile float *x) {
  while (x[0] != -1) {
  }
}

KERNEL tenth_of_a_second(float *x) {
  u64 start;
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < 100000000);
  work(1, x);
}

static float *x;

static void launch() {
  first<<<1, 32>>>(1, x);
}

static void await_second_launch() {
  for (int tries = 0;
       system("flopmeter report --format csv --columns flops unawaited | grep -q ^128,"); tries++) {
    if (tries == 1000)
      abort();
  }
}

static void launch_and_vanish(const std::string &how) {
  launch();
  float result;
  cudaEvent_t event;
  CHECK(cudaEventCreate(&event));
  CHECK(cudaEventRecord(event));
  if (how == "copy")
    CHECK(cudaMemcpy(&result, x, sizeof result, cudaMemcpyDeviceToHost));
  if (how == "stream")
    CHECK(cudaStreamSynchronize(0));
  if (how == "event")
    CHECK(cudaEventSynchronize(event));
  if (how == "unawaited")
    await_second_launch();
  _exit(0);
}

int main(int, char **words) {
  std::string how = words[1];
  if (how == "nothing")
    return 1;
  x = filled(32, 0.f);
  if (how == "early-fork" && fork() == 0) {
    launch(); // On a GPU this fails.
    exit(0);
  }
  wait(nullptr);
  if (how == "atexit")
    atexit(launch);
  launch();
  CHECK(cudaDeviceSynchronize());
  if (how == "fork" && fork() == 0)
    exit(0);
  if (how == "descriptors") {
    for (int descriptor = 3; getenv("FLOPMETER_DEVICE")[0] == 'c' && descriptor < 64; descriptor++)
      close(descriptor);
    open("own-file", O_CREAT | O_WRONLY, 0600);
  }
  if (how == "fork" || how == "descriptors") {
    wait(nullptr);
    launch();
  }
  if (how == "abort" || how == "kill")
    raise(how == "kill" ? SIGKILL : SIGABRT);
  if (how == "_exit")
    _exit(0);
  if (how == "copy" || how == "stream" || how == "event" || how == "unawaited")
    launch_and_vanish(how);
  for (int i = 0; how == "launches" && i < 25; i++)
    tenth_of_a_second<<<1, 1>>>(x);
  if (how == "blocks")
    tenth_of_a_second<<<25, 1>>>(x);
  if (how == "stuck")
    for_ever<<<1, 1>>>(x);
  for (int i = 0; how == "many" && i < 2000; i++)
    launch();
  return how == "fail" ? 3 : 0;
}
