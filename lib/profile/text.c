// Neither function allocates, so both are safe at exit.
#include "profile/text.h"
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *group_digits(char text[GROUPED_DIGITS_SIZE], int64_t value) {
  char plain[GROUPED_DIGITS_SIZE];
  char *out = text;
  int length = snprintf(plain, sizeof plain, "%" PRId64, value);
  for (int i = 0; i < length; i++) {
    if (i > (value < 0) && (length - i) % 3 == 0)
      *out++ = ',';
    *out++ = plain[i];
  }
  *out = '\0';
  return text;
}

const char *relative_path(const char *path) {
  char folder[PATH_MAX];
  size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
  return length > 1 && !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1
                                                                             : path;
}
