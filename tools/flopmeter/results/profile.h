// One or more profiles, merged. Groups of launches are only indexed here, and decoded when needed.
#ifndef FLOPMETER_COMMAND_RESULTS_PROFILE_H
#define FLOPMETER_COMMAND_RESULTS_PROFILE_H

#include "profile/gaps.h"
#include "profile/identity.h"
#include "profile/records.h"
#include "support/arrays.h"

// A kernel as the user thinks of it: one for all objects, GPUs and processes that have it.
typedef struct {
  const TableUnit *unit;
  char *label; // Its name, and its file if another kernel has the same name.
} Kernel;

typedef struct {
  char *path;
  GBytes *bytes;
  Identity identity;
  uint64_t end; // When it ended, or 0 if that is not known.
  GArray *devices;
  GPtrArray *tables, *regions;
} Process;

// Launches of one kernel that are counted together; usually just one.
typedef struct {
  const uint8_t *payload;
  uint64_t sequence, nanoseconds;
  uint32_t size, process;
  uint32_t shared_bytes;
  uint16_t registers;
  bool is_timed;
} GroupEntry;

typedef struct {
  char *name;
  uint64_t launches, nanoseconds; // Both 0 without CUPTI.
} Uncounted;

typedef struct {
  GPtrArray *processes, *kernels;
  GArray *groups;        // GroupEntry, by process and then in the order of launching.
  GPtrArray *problems;   // Why it is incomplete.
  GPtrArray *time_notes; // Why times are missing.
  GArray *uncounted;
  uint64_t missing_ranks;
  GPtrArray *mixed_regions; // Those that hold launches which belong further inside.
  uint64_t counted_nanoseconds;

  struct {
    uint64_t bytes, nanoseconds;
  } copies[COPY_KIND_COUNT];

  GHashTable *tables; // Encoded bytes to Table; the ranks of a job share theirs.
  GHashTable *kernels_by_name, *kernels_by_unit;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
// Takes a reference to the bytes. Returns NULL, or why they cannot be read.
char *profile_add(Profile *profile, const char *path, GBytes *bytes);
// After the last profile_add.
void profile_finish(Profile *profile);
// All of that for a list of files. It ends the command if one cannot be read.
Profile *profile_open(char **paths);

// jobs.c: ends the command if the profiles are of different jobs, and counts the missing ranks.
void check_one_job(Profile *profile);

// `name` may lack parameters, template arguments or scope, or be a pattern with * and ?.
bool kernel_matches(const Kernel *kernel, const char *name);
// A message with the nearest names.
char *no_such_kernel(const Profile *profile, const char *name);

typedef struct {
  const Process *process;
  const Kernel *kernel;
  const DeviceRecord *device;
  const char *region;
  uint64_t sequence;
  bool is_mixed;
  Tally *tally;
  size_t known_launches; // Those whose geometry and arguments were recorded.
  Cursor launches;
} Group;

// Returns false if the payload is malformed, which cannot be after profile_add has accepted it.
bool group_decode(Profile *profile, const GroupEntry *entry, Group *group);
void group_clear(Group *group);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)
// Call it `known_launches` times.
Launch group_next_launch(Group *group);

// Whether nothing tells if an argument is a negative number or a very large one.
static inline bool argument_is_ambiguous(ArgumentKind kind, int64_t word) {
  return kind == ARGUMENT_OF_UNKNOWN_SIGN && word < 0;
}

// The value of an ARGUMENT_DOUBLE.
static inline double argument_as_double(int64_t word) {
  return (union {
           int64_t word;
           double real;
         }){word}
      .real;
}

void add_once(GPtrArray *texts, char *text); // Takes the text.

#endif
