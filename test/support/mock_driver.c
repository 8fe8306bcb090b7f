// Stands in for libcuda.so.1, as far as finding a GPU goes. Variables give its version and its GPU.
#include <stdio.h>
#include <stdlib.h>

static int setting(const char *name) {
  const char *text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : 0;
}

int cuInit(unsigned flags) {
  return flags || !setting("MOCK_GPU");
}

int cuDriverGetVersion(int *version) {
  *version = setting("MOCK_DRIVER");
  return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "Mock GPU %d", device) < 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { MAJOR = 75 };

  *value = attribute == MAJOR ? setting("MOCK_GPU") / 10 : setting("MOCK_GPU") % 10;
  return device;
}
