// Library code is whatever lies in a folder that the compiler searches for system headers.
#include "units/source_lines.h"
#include "units/table.h"
#include <llvm-c/DebugInfo.h>

typedef struct {
  unsigned path;
  bool is_library;
} SourceFile;

static SourceFile source_file(Pass *pass, LLVMMetadataRef scope) {
  LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
  if (!file)
    return (SourceFile){.is_library = true};
  void *known;
  if (g_hash_table_lookup_extended(pass->source_files, file, NULL, &known))
    return (SourceFile){GPOINTER_TO_UINT(known) >> 1, GPOINTER_TO_UINT(known) & 1};

  unsigned length;
  const char *text = LLVMDIFileGetDirectory(file, &length);
  g_autofree char *directory = g_strndup(length ? text : "", length);
  g_autofree char *base = g_canonicalize_filename(directory, NULL);
  text = LLVMDIFileGetFilename(file, &length);
  g_autofree char *name = g_strndup(length ? text : "", length);
  g_autofree char *path = g_canonicalize_filename(name, base);
  SourceFile found = {.path = table_string(pass, path)};
  GPtrArray *folders = pass->settings.system_folders;
  for (unsigned i = 0; i < folders->len; i++)
    found.is_library |= g_str_has_prefix(path, folders->pdata[i]);
  g_hash_table_insert(pass->source_files, file,
                      GUINT_TO_POINTER(found.path << 1 | found.is_library));
  return found;
}

bool is_library_function(Pass *pass, LLVMValueRef function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  return !subprogram || source_file(pass, subprogram).is_library;
}

static unsigned function_at(Pass *pass, LLVMMetadataRef location) {
  const char *name = llvm_function_name_at(location);
  return name ? table_string(pass, name) : 0;
}

static Place place_at(Pass *pass, LLVMMetadataRef location) {
  return (Place){.file = source_file(pass, LLVMDILocationGetScope(location)).path,
                 .line = LLVMDILocationGetLine(location),
                 .function = function_at(pass, location)};
}

// Phis and merged instructions have no line. A neighbour's is the best guess.
static LLVMMetadataRef nearby_location(LLVMValueRef instruction) {
  enum { REACH = 8 };

  LLVMValueRef after = instruction;
  LLVMValueRef before = instruction;
  for (int step = 0; step < REACH; step++) {
    LLVMValueRef candidates[] = {after, before};
    for (int i = 0; i < 2; i++) {
      LLVMMetadataRef location = candidates[i] ? LLVMInstructionGetDebugLoc(candidates[i]) : NULL;
      if (location && LLVMDILocationGetLine(location) > 0)
        return location;
    }
    after = after ? LLVMGetNextInstruction(after) : NULL;
    before = before ? LLVMGetPreviousInstruction(before) : NULL;
  }
  return LLVMInstructionGetDebugLoc(instruction);
}

Place place_of(Pass *pass, const Member *member, LLVMValueRef instruction) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(member->function);
  LLVMMetadataRef innermost = subprogram ? nearby_location(instruction) : NULL;
  LLVMMetadataRef library = NULL;
  for (LLVMMetadataRef location = innermost; location;
       location = LLVMDILocationGetInlinedAt(location)) {
    if (source_file(pass, LLVMDILocationGetScope(location)).is_library) {
      library = location;
      continue;
    }
    Place place = place_at(pass, location);
    place.library_function = library ? function_at(pass, library) : 0;
    return place;
  }
  if (member->called_from.file)
    return member->called_from;
  if (innermost)
    return place_at(pass, innermost);
  if (!subprogram)
    return (Place){.function = member->name};
  return (Place){source_file(pass, subprogram).path, LLVMDISubprogramGetLine(subprogram),
                 member->name, 0};
}
