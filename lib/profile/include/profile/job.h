// This process's place in an MPI or Slurm job, from what the launcher puts in the environment.
#ifndef FLOPMETER_PROFILE_JOB_H
#define FLOPMETER_PROFILE_JOB_H

#include "profile/bytes.h"

typedef struct {
  unsigned long rank, ranks; // 0 of 1 outside any job.
} JobPlace;

JobPlace job_place(void);
// Appends, as one text, a NAME=VALUE line for each variable that tells this job from others.
void put_job_marks(Buffer *buffer);

// Whether a variable is set to a whole number.
bool read_number_variable(const char *name, unsigned long *value);

#endif
