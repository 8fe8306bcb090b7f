// What the runtime knows of the process that it is in, and how it stays out of its way.
#ifndef FLOPMETER_PROCESS_H
#define FLOPMETER_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

// A FLOPMETER_ variable that is a whole number. A bad value gets a warning, and the default.
unsigned long number_setting(const char *name, unsigned long otherwise);

bool is_on_cpu_device(void);
const char *host_name(void);
// In an MPI or Slurm job; otherwise rank 0 of 1.
unsigned job_rank(void);
unsigned job_size(void);
// FLOPMETER_OUTPUT, expanded and made absolute. Free with free; NULL if memory runs out.
char *profile_path(void);
uint64_t start_time(void); // Nanoseconds since 1970.
bool is_before_run(struct timespec time);

// Starts a thread that never receives the program's signals.
bool start_thread(void *(*work)(void *), void *argument, pthread_t *thread);
// Runs work on a thread of its own, where CUDA errors and signals cannot reach the program. With
// seconds > 0 it may give up waiting and return false, and the work then goes on unwatched.
bool run_aside(void *(*work)(void *), void *argument, unsigned long seconds);

#endif
