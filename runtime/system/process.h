// What the runtime knows of the process that it is in, and how it stays out of its way.
#ifndef FLOPMETER_RUNTIME_SYSTEM_PROCESS_H
#define FLOPMETER_RUNTIME_SYSTEM_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

// A FLOPMETER_ variable that is a whole number. A bad value gets a warning, and the default.
unsigned long number_setting(const char *name, unsigned long otherwise);

const char *host_name(void);
// When this process started, and the run that it is part of, in nanoseconds since 1970.
uint64_t start_time(void);
uint64_t run_start_time(void);
struct timespec deadline_in(uint64_t nanoseconds);

// Starts a thread that never receives the program's signals.
bool start_thread(void *(*work)(void *), void *argument, pthread_t *thread);
// Runs work on a helper thread, where CUDA errors and signals cannot reach the program. Where a
// helper might hang, the calling thread does the work.
void run_aside(void *(*work)(void *), void *argument);
// This gives up and returns false once `progress` has stood still for that long. The work then goes
// on unwatched.
bool run_aside_for(unsigned long seconds, uint64_t (*progress)(void), void *(*work)(void *),
                   void *argument);
bool on_helper_thread(void);

#endif
