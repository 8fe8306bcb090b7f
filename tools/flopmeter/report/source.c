// The user's source text, read once for each file.
#include "report/report.h"
#include <glib/gstdio.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

const GPtrArray *source_lines(const char *path) {
  static GHashTable *files;
  if (!files)
    files = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *lines = NULL;
  if (g_hash_table_lookup_extended(files, path, NULL, (void **)&lines))
    return lines;
  GStatBuf details;
  char *text;
  if (g_stat(path, &details) == 0 && S_ISREG(details.st_mode) &&
      details.st_size <= MAX_SOURCE_BYTES && g_file_get_contents(path, &text, NULL, NULL)) {
    lines = g_ptr_array_new();
    for (char *line = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), *end; *line;
         line = end) {
      size_t length = strcspn(line, "\r\n");
      end = line + length + (g_str_has_prefix(line + length, "\r\n") ? 2 : line[length] != '\0');
      line[length] = '\0';
      g_ptr_array_add(lines, line);
    }
  }
  g_hash_table_insert(files, (char *)path, lines);
  return lines;
}

const char *source_line(const TablePlace *place) {
  const GPtrArray *lines = place->line ? source_lines(place->file) : NULL;
  return lines && place->line <= lines->len ? lines->pdata[place->line - 1] : NULL;
}
