// Settings, names and helper threads.
#include "process.h"
#include "layout.h"
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct timespec loaded_at;

// The coarse clock is the one that stamps files.
__attribute__((constructor)) static void note_start(void) {
  clock_gettime(CLOCK_REALTIME_COARSE, &loaded_at);
}

// Bypasses stdio, whose lock the program may hold.
void warn(const char *format, ...) {
  char text[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "flopmeter: %s\n", text);
}

static bool read_number(const char *name, unsigned long *value) {
  const char *text = getenv(name);
  if (!text || !*text || text[strspn(text, "0123456789")]) return false;
  *value = strtoul(text, NULL, 10);
  return true;
}

unsigned long number_setting(const char *name, unsigned long otherwise) {
  const char *text = getenv(name);
  if (!read_number(name, &otherwise) && text && *text)
    warn("%s must be a whole number, not '%s'; using %lu", name, text, otherwise);
  return otherwise;
}

bool is_on_cpu_device(void) { return dlsym(RTLD_DEFAULT, CPU_CONTEXT_STATE) != NULL; }

const char *host_name(void) {
  static char name[HOST_NAME_MAX + 1];
  if (!*name) gethostname(name, HOST_NAME_MAX);
  return name;
}

// Launchers come before Slurm, whose variables a whole mpirun inherits.
static unsigned long job_number(bool size) {
  static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                             {"PMI_RANK", "PMI_SIZE"},
                                             {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  unsigned long numbers[2];
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    if (read_number(variables[i][0], &numbers[0]) && read_number(variables[i][1], &numbers[1]))
      return numbers[size];
  return size;
}

unsigned job_rank(void) { return job_number(false); }
unsigned job_size(void) { return job_number(true); }

char *profile_path(void) {
  const char *pattern = getenv("FLOPMETER_OUTPUT");
  if (!pattern || !*pattern)
    pattern = job_size() > 1 ? "%n.%h.rank%r.%p.flopmeter" : "%n.%h.%p.flopmeter";
  char *path = NULL, folder[PATH_MAX];
  size_t size;
  FILE *out = open_memstream(&path, &size);
  if (!out) return NULL;
  if (*pattern != '/' && getcwd(folder, sizeof folder)) fprintf(out, "%s/", folder);
  for (const char *at = pattern; *at; at++) {
    switch (*at == '%' && at[1] && strchr("nhpr%", at[1]) ? *++at : '%') {
    case 'n': fputs(program_invocation_short_name, out); break;
    case 'h': fputs(host_name(), out); break;
    case 'p': fprintf(out, "%d", getpid()); break;
    case 'r': fprintf(out, "%u", job_rank()); break;
    default: fputc(*at, out);
    }
  }
  if (job_size() > 1 && !strstr(pattern, "%r") && strncmp(pattern, "/dev/", strlen("/dev/")) != 0)
    fprintf(out, ".rank%u", job_rank());
  fclose(out);
  return path;
}

static uint64_t nanoseconds(struct timespec time) {
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

uint64_t start_time(void) { return nanoseconds(loaded_at); }

// 'flopmeter run' gives the time when it began, since a script may start several programs in turn.
bool is_before_run(struct timespec time) {
  return nanoseconds(time) <= number_setting("FLOPMETER_RUN_START", start_time());
}

bool start_thread(void *(*work)(void *), void *argument, pthread_t *thread) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = pthread_create(thread, NULL, work, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error == 0;
}

bool run_aside(void *(*work)(void *), void *argument, unsigned long seconds) {
  pthread_t thread;
  if (!start_thread(work, argument, &thread)) return false;
  if (seconds == 0) return pthread_join(thread, NULL) == 0;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += (time_t)seconds;
  if (pthread_timedjoin_np(thread, NULL, &deadline) == 0) return true;
  pthread_detach(thread);
  return false;
}
