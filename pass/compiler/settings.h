// What the compiler's command line says that the IR does not. Under opt all of it has defaults.
#ifndef FLOPMETER_PASS_COMPILER_SETTINGS_H
#define FLOPMETER_PASS_COMPILER_SETTINGS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
  bool open_world;       // Other objects may call this one's functions: -fgpu-rdc, or unknown.
  bool relocatable_cuda; // A CUDA file with -fgpu-rdc.
  bool link_time_optimised;
  bool fuses;        // The backend may fuse any multiply and add.
  char optimisation; // '0' to '3'
  char *unit_id;     // The same in the host and device compile of a file.
  char *flags;       // Those that bear on counts, for the methods note.
  GPtrArray *system_folders;
  GPtrArray *ptxas; // The program and the flags that the driver will give it; may be empty.
} Invocation;

Invocation invocation_read(bool is_device);
void invocation_clear(Invocation *invocation);

#endif
