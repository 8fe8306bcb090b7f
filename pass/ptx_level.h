// Counts a file of PTX: lifts it, runs the pass, and splices what that added into the text.
#ifndef FLOPMETER_PASS_PTX_LEVEL_H
#define FLOPMETER_PASS_PTX_LEVEL_H

#include "pass.h"

typedef struct {
  Options options;
  Settings settings;
  const char *source;     // The file that the PTX was compiled from.
  GHashTable *signatures; // A kernel's symbol to its array of SourceParameter. May be NULL.
  const GPtrArray *numbered_locations; // See units/numbered_lines.h. May be NULL.
} PtxJob;

typedef struct {
  char *text;               // NULL if there is an error.
  unsigned contents_offset; // Where its .version, .target and .address_size end.
  char *header, *drain;     // The symbols for the host to register, unless it needs no counters.
  char *error;
  bool launches_kernels; // That is the error.
} CountedPtx;

// A program that is no compiler must call this first.
void start_nvptx_backend(void);
CountedPtx count_ptx(const char *text, const PtxJob *job);
void counted_ptx_clear(CountedPtx *counted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountedPtx, counted_ptx_clear)

// For --level ptx: runs the backend, counts its output, and swaps the module for one that holds that.
void count_backend_output(Pass *pass);

#endif
