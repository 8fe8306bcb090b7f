// nvcc runs this in place of cicc, once for each file and virtual architecture. It runs the real cicc,
// and then changes two of its outputs: the PTX, and the stub through which the host registers kernels.
// It is short-lived, so what lasts until it exits is not freed.
#include "abi/nvcc_objects.h"
#include "cicc.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

G_GNUC_PRINTF(1, 2) G_NORETURN static void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "flopmeter: error: %s\n", g_strdup_vprintf(format, arguments));
  va_end(arguments);
  exit(EXIT_FAILURE);
}

static char *read_file(const char *path) {
  char *text;
  GError *error = NULL;
  if (!g_file_get_contents(path, &text, NULL, &error))
    die("%s", error->message);
  return text;
}

static void write_file(const char *path, const char *text) {
  GError *error = NULL;
  if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error))
    die("%s", error->message);
}

static void run_real_cicc(char **words) {
  const char *folder = g_getenv(REAL_CICC_VARIABLE);
  if (!folder)
    die("this program is for 'flopmeter nvcc' to run");
  words[0] = g_build_filename(folder, "cicc", NULL);
  int status;
  GError *error = NULL;
  if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL, NULL,
                    &status, &error)) {
    die("%s", error->message);
  }
  if (WIFSIGNALED(status))
    die("%s was killed: %s", words[0], g_strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0)
    exit(WEXITSTATUS(status));
}

// NULL if nothing stands in the way.
static const char *obstacle_in(char *const *words) {
  const char *architecture = option_value(words, "-arch");
  if (has_option(words, "-lto") || has_option(words, "-olto"))
    return "with -dlto its code is made at link time, where there is no PTX";
  if (has_option(words, "--emit-optix-ir"))
    return "OptiX code has no PTX";
  if (architecture && g_ascii_strtoull(architecture + strcspn(architecture, "0123456789"), NULL,
                                       10) < OLDEST_ARCHITECTURE) {
    return "GPUs before sm_75 are too old";
  }
  return NULL;
}

// With -ptx there is no stub.
static void rewrite_stub(char *const *words, const CountedPtx *counted, const char *cpu_ptx) {
  const char *path = option_value(words, "--stub_file_name");
  if (!path)
    return;
  const char *extended = extend_stub(read_file(path), counted, cpu_ptx);
  if (!extended)
    die("nvcc registers kernels in a way that this version of flopmeter does not know");
  write_file(path, extended);
}

// The file is built as it is. The runtime then names its kernels if they run.
static void leave_uncounted(char *const *words, const char *obstacle) {
  fprintf(stderr, "flopmeter: warning: %s is not counted: %s\n", source_of(words), obstacle);
  rewrite_stub(words, &(CountedPtx){0}, NULL);
}

static void count_output(char *const *words, const char *output) {
  const char *ptx = read_file(output);
  const char *device_code = option_value(words, "--gen_device_file_name");
  PtxJob job = {.signatures = device_code ? read_signatures(read_file(device_code)) : NULL};
  describe_build(&job, words, ptx);
  start_nvptx_backend();
  CountedPtx counted = count_ptx(ptx, &job);
  if (counted.launches_kernels && !job.options.cpu) {
    leave_uncounted(words, "it launches kernels from the device");
    return;
  }
  if (counted.error)
    die("%s: %s", job.source, counted.error);
  rewrite_stub(words, &counted, job.options.cpu ? counted.text : NULL);
  if (job.options.cpu) // The rest of the build need not assemble what no GPU will run.
    counted.text[counted.contents_offset + 1] = '\0';
  write_file(output, counted.text);
}

int main(int count G_GNUC_UNUSED, char **words) {
  run_real_cicc(words);
  const char *output = option_value(words, "-o");
  if (!output)
    die("nvcc ran cicc in a way that this version of flopmeter does not know");
  if (obstacle_in(words))
    leave_uncounted(words, obstacle_in(words));
  else
    count_output(words, output);
  return 0;
}
