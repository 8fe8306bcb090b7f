// A signal raised inside a kernel becomes a fault of its launch. Any other goes to the handler that
// was there.
#include "engine/run/worker.h"
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { SIGNAL_STACK_BYTES = 128 << 10 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

static struct sigaction earlier_actions[NSIG];
static GAsyncQueue *idle_workers;
static _Thread_local Worker *own_worker;

void fault(Fault status, const char *format, ...) {
  Worker *worker = own_worker;
  Fault none = FAULT_NONE;
  if (atomic_compare_exchange_strong(&worker->grid->status, &none, status)) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    const uint32_t *block = &worker->running->special[SPECIAL_CTAID_X];
    dprintf(2, "flopmeter: error: kernel %s, block (%u,%u,%u): %s\n", worker->grid->code->name,
            block[0], block[1], block[2], what);
  }
  siglongjmp(worker->escape, 1);
}

static void handle_signal(int number, siginfo_t *details, void *context) {
  const Worker *worker = own_worker;
  if (worker && details->si_code > 0) {
    if (number != SIGSEGV && number != SIGBUS)
      fault(FAULT_INSTRUCTION, "illegal instruction");
    if (details->si_code == SI_KERNEL)
      fault(FAULT_MISALIGNED, "misaligned or illegal address");
    if ((uint64_t)(worker->stacks - (char *)details->si_addr) <= STACK_BYTES)
      fault(FAULT_ADDRESS, "stack overflow");
    fault(FAULT_ADDRESS, "illegal address %p", details->si_addr);
  }
  const struct sigaction *earlier = &earlier_actions[number];
  if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
    sigaction(number, earlier, NULL);
    raise(number);
  } else if (earlier->sa_flags & SA_SIGINFO) {
    earlier->sa_sigaction(number, details, context);
  } else {
    earlier->sa_handler(number);
  }
}

static GAsyncQueue *start_workers(void) {
  struct sigaction action = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t i = 0; i < G_N_ELEMENTS(fault_signals); i++)
    sigaction(fault_signals[i], &action, &earlier_actions[fault_signals[i]]);
  return g_async_queue_new();
}

static char *reserve(void *hint, size_t bytes, int flags) {
  char *memory =
      mmap(hint, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

// One mapping for all, above a guard that stops a frame which is larger than all the stacks below.
static char *reserve_stacks(void) {
  size_t bytes = (size_t)MAX_BLOCK_THREADS * STACK_BYTES;
  char *guard = reserve(NULL, STACK_BYTES + bytes, 0);
  if (!guard)
    return NULL;
  madvise(guard + STACK_BYTES, bytes, MADV_NOHUGEPAGE); // Few pages of each stack are ever used.
  return guard + STACK_BYTES;
}

static char *map_shared_window(void) {
  enum { SPACING = 2 * SHARED_WINDOW_BYTES, LOWEST = 256 << 20 };

  static atomic_uint_fast64_t next = LOWEST;
  for (uint64_t address; (address = atomic_fetch_add(&next, SPACING)) < INT32_MAX + 1u - SPACING;) {
    char *window = reserve((void *)address, SPACING, MAP_FIXED_NOREPLACE);
    if (window)
      return mprotect(window, SHARED_WINDOW_BYTES, PROT_READ | PROT_WRITE) == 0 ? window : NULL;
  }
  return NULL;
}

// Threads of GLib's pools are ours alone, and may have inherited a mask that blocks faults.
static void prepare_thread(void) {
  static GPrivate signal_stack = G_PRIVATE_INIT(g_free);
  if (g_private_get(&signal_stack))
    return;
  stack_t stack = {.ss_sp = g_malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  stack_t present;
  g_private_set(&signal_stack, stack.ss_sp);
  if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
    sigaltstack(&stack, NULL);
  sigset_t faults;
  sigemptyset(&faults);
  for (size_t i = 0; i < G_N_ELEMENTS(fault_signals); i++)
    sigaddset(&faults, fault_signals[i]);
  pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

Worker *claim_worker(Grid *grid, unsigned stacks) {
  if (g_once_init_enter(&idle_workers))
    g_once_init_leave(&idle_workers, start_workers());
  prepare_thread();
  Worker *worker = g_async_queue_try_pop(idle_workers);
  if (!worker) {
    static atomic_uint count;
    worker = g_new0(Worker, 1);
    worker->number = count++;
  }
  if (!worker->shared)
    worker->shared = map_shared_window();
  if (!worker->stacks)
    worker->stacks = reserve_stacks();
  if (worker->stacks && worker->usable_stacks < stacks &&
      mprotect(worker->stacks, (size_t)stacks * STACK_BYTES, PROT_READ | PROT_WRITE) == 0) {
    worker->usable_stacks = stacks;
  }
  worker->grid = grid;
  if (worker->shared && worker->usable_stacks >= stacks) {
    own_worker = worker;
    return worker;
  }
  release_worker(worker);
  return NULL;
}

void release_worker(Worker *worker) {
  own_worker = NULL;
  g_async_queue_push_front(idle_workers, worker);
}
