// The system calls that a GPU's driver gives to kernels.
#include "abi/constants.h"
#include "engine/run/run.h"
#include <stdio.h>
#include <string.h>

// The device's clock ticks once a nanosecond.
uint64_t cpu_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * NANOSECONDS_A_SECOND + now.tv_nsec;
}

void cpu_set_conditional(atomic_uint *condition, unsigned value) {
  *condition = value;
}

// Arguments lie one after another, each aligned to its size.
static uint64_t next_argument(const char **arguments, size_t size) {
  uint64_t value = 0;
  if (!*arguments)
    return 0;
  *arguments += -(uintptr_t)*arguments % size;
  memcpy(&value, *arguments, size);
  *arguments += size;
  return value;
}

int cpu_vprintf(const char *format, const char *arguments) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) conversion = g_string_new(NULL);
  int count = 0;
  for (const char *at = format; *at; at++) {
    size_t length = *at == '%' ? 1 + strspn(at + 1, "-+ #0123456789.*hlzjt") : 0;
    char kind = at[length];
    if (length == 0 || !kind || !strchr("diuoxXcspeEfFgGaA", kind)) {
      at += length == 1 && kind == '%';
      g_string_append_c(text, *at);
      continue;
    }
    g_string_truncate(conversion, 0);
    for (size_t i = 0; i <= length; i++)
      if (at[i] == '*')
        g_string_append_printf(conversion, "%d", (int)next_argument(&arguments, sizeof(int)));
      else
        g_string_append_c(conversion, at[i]);
    bool is_real = strchr("eEfFgGaA", kind),
         is_wide = is_real || strpbrk(conversion->str, "lzjtsp");

    union {
      uint64_t bits;
      double real;
    } value = {next_argument(&arguments, is_wide ? sizeof(uint64_t) : sizeof(int))};

    if (is_real)
      g_string_append_printf(text, conversion->str, value.real);
    else
      g_string_append_printf(text, conversion->str, value.bits);
    at += length;
    count++;
  }
  fwrite(text->str, 1, text->len, stdout);
  return count;
}

void cpu_assert_fail(const char *assertion, const char *file, unsigned line, const char *function,
                     size_t character_size G_GNUC_UNUSED) {
  const uint32_t *thread = &cpu_self()->special[SPECIAL_TID_X];
  fault(FAULT_ASSERTION, "%s:%u: %s: thread (%u,%u,%u): assertion `%s` failed", file, line,
        function, thread[0], thread[1], thread[2], assertion);
}
