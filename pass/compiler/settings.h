// What the pass is asked to do, and what it must know of the build that the IR does not say.
//
//     -mllvm -flopmeter=detail,cpu              options
//     -mllvm -flopmeter=optimisation=3          a setting
#ifndef FLOPMETER_PASS_COMPILER_SETTINGS_H
#define FLOPMETER_PASS_COMPILER_SETTINGS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
  bool detail, source_level, ptx_level;
  bool cpu;       // Embed the IR for the CPU device instead of compiling it.
  bool oracle;    // One atomic counter in each block: slow, and plainly right.
  bool uncounted; // Add no counters, so that the CPU device can run plain code.
  bool audit;     // With detail, also report how often warps add to counters.
  bool blocks;    // Also report how often each block ran.
} Options;

typedef struct {
  bool open_world;       // Other objects may call this one's functions: -fgpu-rdc, or unknown.
  bool relocatable_cuda; // A CUDA file with -fgpu-rdc.
  bool link_time_optimised;
  bool fuses;           // The backend may fuse any multiply and add.
  char optimisation;    // '0' to '3'
  char *unit_id;        // The same in the host and device compile of a file. May be NULL.
  const char *compiler; // Its name and version.
  char *flags;          // Those that bear on counts, for the methods note.
  GPtrArray *system_folders;
  char *ptxas; // NULL if it is not known.
  GPtrArray *ptxas_flags;
  char *ptx_output; // The file that the compiler will write PTX to, or NULL.
} Settings;

// `given` has the value of each -flopmeter=. Returns the first word that means nothing, or NULL.
char *read_options(Options *options, const char *const *given);
// The defaults.
Settings settings_new(void);
void settings_apply(Settings *settings, const char *const *given);
// A setting that is not given comes from the compiler's command line. Under opt it has a default.
Settings settings_read(const char *const *given, bool is_device);
void settings_clear(Settings *settings);

#endif
