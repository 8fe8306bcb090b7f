// Library code is whatever lies in a folder that the compiler searches for system headers. Lines come
// from LLVM's debug information, or from the .loc directives of lifted PTX.
#include "units/source_lines.h"
#include "compiler/names.h"
#include "units/numbered_lines.h"
#include "units/table.h"
#include <llvm-c/DebugInfo.h>

enum { NEIGHBOURS = 8 };

typedef struct {
  unsigned path;
  bool is_library;
} SourceFile;

// One of the functions that an instruction is inlined in.
typedef struct {
  Place place;
  bool is_library;
} Frame;

static bool find_known_file(const Pass *pass, const void *key, SourceFile *file) {
  void *known;
  if (!g_hash_table_lookup_extended(pass->source_files, key, NULL, &known))
    return false;
  *file = (SourceFile){GPOINTER_TO_UINT(known) >> 1, GPOINTER_TO_UINT(known) & 1};
  return true;
}

static SourceFile add_file(Pass *pass, const void *key, const char *name, const char *folder) {
  g_autofree char *base = g_canonicalize_filename(folder, NULL);
  g_autofree char *path = g_canonicalize_filename(name, base);
  SourceFile found = {.path = table_string(pass, path)};
  GPtrArray *folders = pass->settings.system_folders;
  for (unsigned i = 0; i < folders->len; i++)
    found.is_library |= g_str_has_prefix(path, folders->pdata[i]);
  g_hash_table_insert(pass->source_files, (void *)key,
                      GUINT_TO_POINTER(found.path << 1 | found.is_library));
  return found;
}

// ---- From debug information ----

static SourceFile source_file(Pass *pass, LLVMMetadataRef scope) {
  LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
  SourceFile found = {.is_library = true};
  if (!file || find_known_file(pass, file, &found))
    return found;
  unsigned length;
  const char *text = LLVMDIFileGetDirectory(file, &length);
  g_autofree char *folder = g_strndup(length ? text : "", length);
  text = LLVMDIFileGetFilename(file, &length);
  g_autofree char *name = g_strndup(length ? text : "", length);
  return add_file(pass, file, name, folder);
}

// Phis and merged instructions have no line. A neighbour's is the best guess.
static LLVMMetadataRef nearby_location(LLVMValueRef instruction) {
  LLVMValueRef after = instruction;
  LLVMValueRef before = instruction;
  for (int step = 0; step < NEIGHBOURS; step++) {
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

static void list_debug_frames(Pass *pass, LLVMMetadataRef location, GArray *frames) {
  for (; location; location = LLVMDILocationGetInlinedAt(location)) {
    SourceFile file = source_file(pass, LLVMDILocationGetScope(location));
    const char *name = llvm_function_name_at(location);
    PUSH(Frame, frames,
         {file.path, LLVMDILocationGetLine(location), name ? table_string(pass, name) : 0},
         file.is_library);
    if (!file.is_library)
      return;
  }
}

// ---- From PTX ----

static SourceFile lifted_file(Pass *pass, const PtxLocation *location) {
  SourceFile found = {.is_library = true};
  if (!location || !location->file || find_known_file(pass, location->file, &found))
    return found;
  return add_file(pass, location->file, location->file, "");
}

static unsigned lifted_function(Pass *pass, const char *symbol) {
  unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(pass->source_files, symbol));
  if (index)
    return index;
  g_autofree char *name = short_name(symbol);
  index = table_string(pass, name);
  g_hash_table_insert(pass->source_files, (char *)symbol, GUINT_TO_POINTER(index));
  return index;
}

// The first that has a line among so many statements, unless the function ends before.
static const PtxLocation *next_line(const Lifted *lifted, const PtxStatement *at, size_t count) {
  const GArray *statements = lifted->program->statements;
  const PtxStatement *end = AT(PtxStatement, statements, statements->len - 1);
  for (; count > 0 && at < end && !at->signature; at++, count--)
    if (at->location && at->location->line > 0)
      return at->location;
  return NULL;
}

static const PtxStatement *nearest_statement(const Lifted *lifted, LLVMValueRef instruction) {
  const PtxStatement *statement = NULL;
  for (; instruction && !statement; instruction = LLVMGetPreviousInstruction(instruction))
    statement = lifted_statement(lifted, instruction);
  return statement;
}

static void list_lifted_frames(Pass *pass, const Member *member, LLVMValueRef instruction,
                               GArray *frames) {
  const PtxStatement *statement = nearest_statement(pass->lifted, instruction);
  const PtxLocation *location = statement ? next_line(pass->lifted, statement, NEIGHBOURS) : NULL;
  if (statement && !location)
    location = statement->location;
  LLVMMetadataRef numbered =
      location ? numbered_location(pass->numbered_locations, location->line) : NULL;
  list_debug_frames(pass, numbered, frames);
  for (; location && !numbered; location = location->inlined_at) {
    SourceFile file = lifted_file(pass, location);
    const char *symbol = location->function;
    if (!symbol)
      symbol = ptx_operand(lifted_header(pass->lifted, member->function), 0)->name;
    PUSH(Frame, frames, {file.path, location->line, lifted_function(pass, symbol)},
         file.is_library);
    if (!file.is_library)
      return;
  }
}

// ---- From either ----

bool is_library_function(Pass *pass, LLVMValueRef function) {
  if (!pass->lifted) {
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    return !subprogram || source_file(pass, subprogram).is_library;
  }
  const PtxStatement *body = lifted_header(pass->lifted, function) + 1;
  const PtxLocation *location = next_line(pass->lifted, body, SIZE_MAX);
  while (location && location->inlined_at)
    location = location->inlined_at;
  return lifted_file(pass, location).is_library;
}

Place place_of(Pass *pass, const Member *member, LLVMValueRef instruction) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(member->function);
  g_autoptr(GArray) frames = NEW_ARRAY(Frame); // From the innermost to the first of the user's.
  if (pass->lifted)
    list_lifted_frames(pass, member, instruction, frames);
  else if (subprogram)
    list_debug_frames(pass, nearby_location(instruction), frames);

  const Frame *outermost = frames->len > 0 ? AT(Frame, frames, frames->len - 1) : NULL;
  if (outermost && !outermost->is_library) {
    Place place = outermost->place;
    place.library_function = frames->len > 1 ? outermost[-1].place.function : 0;
    return place;
  }
  if (member->called_from.file)
    return member->called_from;
  if (outermost)
    return AT(Frame, frames, 0)->place;
  if (!subprogram)
    return (Place){.function = member->name};
  return (Place){source_file(pass, subprogram).path, LLVMDISubprogramGetLine(subprogram),
                 member->name, 0};
}
