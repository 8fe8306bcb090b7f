// The constants of the profile format, which docs/profile-format.md describes. Numbers here never
// change their meaning; a change that old readers would misread needs a new PROFILE_VERSION.
#ifndef FLOPMETER_PROFILE_FORMAT_H
#define FLOPMETER_PROFILE_FORMAT_H

// How a module was built.
enum { BUILD_DETAIL = 1, BUILD_SOURCE_LEVEL = 2, BUILD_OPEN_WORLD = 4, BUILD_PTX_LEVEL = 8 };

// What a unit is. A shared definition, such as a template's, is the same in any file.
enum { UNIT_INDIRECT_CALLEE = 1, UNIT_SHARED_DEFINITION = 2, UNIT_READS_SHARED_SIZE = 4 };

// An integer of unknown sign is recorded as if it had one, which is right unless that is negative.
typedef enum {
  ARGUMENT_SIGNED,
  ARGUMENT_DOUBLE,
  ARGUMENT_UNSIGNED,
  ARGUMENT_OF_UNKNOWN_SIGN,
  ARGUMENT_KIND_COUNT
} ArgumentKind;

// The odd bytes show if a file has been through a text conversion.
#define PROFILE_MAGIC                                                                              \
  "\x89"                                                                                           \
  "flopmeter\r\n\x1a\n"

enum { PROFILE_VERSION = 2, RECORD_CHECK_BYTES = 4 };

typedef enum {
  RECORD_PROCESS = 1,
  RECORD_DEVICE = 2,
  RECORD_TABLE = 3,
  RECORD_REGION = 4,
  RECORD_LAUNCHES = 5,
  RECORD_SYMBOL = 6,
  RECORD_TIMING = 7,
  RECORD_COPY = 8,
  RECORD_NOTE = 9,
  RECORD_END = 10
} RecordType;

// What the profile of the run before is called, after its own name.
#define PREVIOUS_SUFFIX ".previous"

enum { LAUNCHES_OVERLAPPED = 1, LAUNCHES_OF_MIXED_REGIONS = 2 };

typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_OTHER, COPY_KIND_COUNT } CopyKind;

typedef enum { NOTE_INCOMPLETE, NOTE_NO_TIMES, NOTE_NOT_COUNTED, NOTE_KIND_COUNT } NoteKind;

// In the order of RECORD_DEVICE, with the cudaDeviceAttr that gives each.
// clang-format off
#define DEVICE_PROPERTIES(X) \
  X(MAJOR, cudaDevAttrComputeCapabilityMajor) X(MINOR, cudaDevAttrComputeCapabilityMinor) \
  X(MULTIPROCESSORS, cudaDevAttrMultiProcessorCount) X(CLOCK_KHZ, cudaDevAttrClockRate) \
  X(MEMORY_CLOCK_KHZ, cudaDevAttrMemoryClockRate) X(BUS_BITS, cudaDevAttrGlobalMemoryBusWidth) \
  X(THREADS_PER_MULTIPROCESSOR, cudaDevAttrMaxThreadsPerMultiProcessor) \
  X(BLOCKS_PER_MULTIPROCESSOR, cudaDevAttrMaxBlocksPerMultiprocessor) \
  X(SHARED_PER_MULTIPROCESSOR, cudaDevAttrMaxSharedMemoryPerMultiprocessor) \
  X(L2_BYTES, cudaDevAttrL2CacheSize)
// clang-format on

#define DEVICE_PROPERTY_ID(ID, attribute) DEVICE_##ID,

enum { DEVICE_PROPERTIES(DEVICE_PROPERTY_ID) DEVICE_PROPERTY_COUNT };

#endif
