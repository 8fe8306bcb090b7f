// Launchers come before Slurm, whose variables a whole mpirun inherits.
#include "profile/job.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_MARKS = 4 };

typedef struct {
  const char *rank, *ranks;
  const char *marks[MAX_MARKS]; // The same in every rank that has them.
} Launcher;

static const Launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports",
      "SLURM_JOB_ID"}},
    {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID", "PBS_JOBID"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

bool read_number_variable(const char *name, unsigned long *value) {
  const char *text = getenv(name);
  if (!text || !*text || text[strspn(text, "0123456789")])
    return false;
  *value = strtoul(text, NULL, 10);
  return true;
}

static const Launcher *find_launcher(JobPlace *place) {
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
    if (read_number_variable(launchers[i].rank, &place->rank) &&
        read_number_variable(launchers[i].ranks, &place->ranks)) {
      return &launchers[i];
    }
  }
  *place = (JobPlace){0, 1};
  return NULL;
}

JobPlace job_place(void) {
  JobPlace place;
  find_launcher(&place);
  return place;
}

void put_job_marks(Buffer *buffer) {
  const Launcher *launcher = find_launcher(&(JobPlace){0});
  for (size_t i = 0; launcher && i < MAX_MARKS && launcher->marks[i]; i++) {
    const char *parts[] = {launcher->marks[i], "=", getenv(launcher->marks[i]), "\n"};
    for (size_t j = 0; parts[2] && j < sizeof parts / sizeof *parts; j++)
      put_bytes(buffer, parts[j], strlen(parts[j]));
  }
  put_text(buffer, "");
}
