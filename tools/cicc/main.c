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
  if (has_option(words, "-olto"))
    return "with -dlto its code is made at link time, where there is no PTX";
  if (architecture && g_ascii_strtoull(architecture + strcspn(architecture, "0123456789"), NULL,
                                       10) < OLDEST_ARCHITECTURE) {
    return "GPUs before sm_75 are too old";
  }
  return NULL;
}

// A file that cannot be counted is built as it is. The runtime then names its kernels if they run.
static CountedPtx count_or_pass(const char *ptx, PtxJob *job, const char *obstacle) {
  CountedPtx counted = obstacle ? (CountedPtx){0} : count_ptx(ptx, job);
  if (counted.launches_kernels)
    obstacle = "it launches kernels from the device";
  if (obstacle) {
    fprintf(stderr, "flopmeter: warning: %s is not counted: %s\n", job->source, obstacle);
    job->options.uncounted = true;
    counted = count_ptx(ptx, job);
  }
  if (counted.error)
    die("%s: %s", job->source, counted.error);
  return counted;
}

static void rewrite_stub(const char *path, const CountedPtx *counted, bool is_for_cpu) {
  const char *extended = extend_stub(read_file(path), counted, is_for_cpu ? counted->text : NULL);
  if (!extended)
    die("nvcc registers kernels in a way that this version of flopmeter does not know");
  write_file(path, extended);
}

int main(int count G_GNUC_UNUSED, char **words) {
  run_real_cicc(words);
  const char *output = option_value(words, "-o");
  const char *stub = option_value(words, "--stub_file_name");
  const char *device_code = option_value(words, "--gen_device_file_name");
  if (!output)
    die("nvcc ran cicc in a way that this version of flopmeter does not know");
  if (has_option(words, "--emit-optix-ir")) {
    fputs("flopmeter: warning: OptiX code is not counted, as it has no PTX\n", stderr);
    return 0;
  }

  start_nvptx_backend();
  const char *ptx = read_file(output);
  PtxJob job = {.signatures = device_code ? read_signatures(read_file(device_code)) : NULL};
  describe_build(&job, words, ptx);
  CountedPtx counted = count_or_pass(ptx, &job, obstacle_in(words));

  if (stub) // With -ptx there is none.
    rewrite_stub(stub, &counted, job.options.cpu);
  if (job.options.cpu) // The rest of the build need not assemble what no GPU will run.
    counted.text[counted.contents_offset + 1] = '\0';
  write_file(output, counted.text);
  return 0;
}
