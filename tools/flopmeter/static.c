// flopmeter static: counts from PTX alone. Source files are first compiled to it, without counters.
#include "abi/cpu_device.h"
#include "abi/hardware.h"
#include "build/build.h"
#include "build/nvcc.h"
#include "build/toolchain.h"
#include "model/routine.h"
#include "report/sheet.h"
#include "results/profile.h"
#include <stdio.h>
#include <string.h>

#define MAX_GRID_BLOCKS (1ull << 52) // So that the threads fit 63 bits.

enum { MAX_POSITION = 4096 };

// PTX has address arithmetic and branches that the IR lacks, so its mix has names of its own.
static const struct {
  const char *heading, *column;
} shown[] = {{"flops"},
             {"flops_fp64"},
             {"flops_fp32"},
             {"flops_fp16"},
             {"flops_bf16"},
             {"flops_tensor"},
             {"global_load_bytes"},
             {"global_store_bytes"},
             {"global_atomic_bytes"},
             {"shared_load_bytes"},
             {"shared_store_bytes"},
             {"shared_atomic_bytes"},
             {"constant_load_bytes"},
             {"texture_fetches"},
             {"unsized_transfers"},
             {"unknown_ops"},
             {"ptx_local_bytes", "local_bytes"},
             {"ptx_int_ops", "int_ops"},
             {"ptx_conversions", "conversions"},
             {"ptx_branches", "branches"}};

enum { NAMING_CELLS = 2, CELLS = NAMING_CELLS + G_N_ELEMENTS(shown) };

static Cell range_cell(Range range) {
  if (range.least == range.most)
    return whole_cell(CELL_COUNT, range.least);
  if (range.most != UNBOUNDED) {
    return text_cell(
        g_strdup_printf("%" G_GINT64_FORMAT "..%" G_GINT64_FORMAT, range.least, range.most));
  }
  return text_cell(range.least
                       ? g_strdup_printf("%" G_GINT64_FORMAT ".. (depends on data)", range.least)
                       : "depends on data");
}

static char *loop_name(const Routine *routine, unsigned loop, unsigned number) {
  const Vertex *header = &routine->graph.vertices[loop];
  const Block *latch = block_at(routine, graph_edge(&routine->graph, header->back_edge).from);
  const PtxStatement *branch = instruction_at(routine, MAX(latch->end, 1) - 1)->statement;
  g_autofree char *depth =
      header->depth > 1 ? g_strdup_printf(", depth %u", header->depth) : g_strdup("");
  unsigned source_line = branch->location ? branch->location->line : 0;
  return g_strdup_printf("loop %u (%s %u%s), each iteration", number,
                         source_line ? "line" : "PTX line",
                         source_line ? source_line : branch->line, depth);
}

static void add_notes(const Routine *kernel, const char *name, const Course *course, bool is_exact,
                      GPtrArray *notes) {
  FOR_EACH (Instruction, instruction, kernel->instructions) {
    PtxCost cost = ptx_cost(kernel->program, instruction->statement);
    const PtxCharge *last = &cost.charges[MAX(cost.count, 1) - 1];
    if (!last->is_access && last->metric == METRIC_UNKNOWN_OPS &&
        !called_name(instruction->statement)) {
      add_once(notes, g_strdup_printf("%s: %s has no known cost.", name,
                                      ptx_mnemonic(instruction->statement)));
    }
  }
  if (course->gave_up) {
    g_ptr_array_add(notes, g_strdup_printf("%s: following every thread would take too long, so it "
                                           "has wider bounds; count it with 'flopmeter run'.",
                                           name));
  }
  if (!is_exact && course->wanted->len > 0) {
    g_ptr_array_add(notes, g_strdup_printf("%s: branches depend on%s which --arg can give.", name,
                                           course->wanted->str));
  }
}

static void add_kernel(Sheet *sheet, Routine *kernel, const char *name, const Scenario *scenario) {
  g_autoptr(GArray) loops = NEW_ARRAY(unsigned);
  FOR_EACH (unsigned, vertex, kernel->graph.order) {
    if (kernel->graph.vertices[*vertex].loop == *vertex)
      g_array_append_val(loops, *vertex); // NO_LOOP comes first.
  }
  g_autofree Cell *cells = g_new(Cell, (loops->len + 1ul) * CELLS);
  Course course = follow_threads(kernel, scenario);
  bool is_exact = true;
  for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
    const Column *column = find_column(shown[i].column ? shown[i].column : shown[i].heading);
    for (unsigned row = 0; row <= loops->len; row++) {
      Range range = row < loops->len ? body_bounds(kernel, column, *AT(unsigned, loops, row))
                                     : course_bounds(kernel, &course, column);
      if (row == loops->len && range.least == UNBOUNDED) {
        die("a total of %s exceeds 2^63 - 1, the largest that flopmeter reports",
            routine_symbol(kernel));
      }
      cells[row * CELLS + NAMING_CELLS + i] = range_cell(range);
      is_exact &= row < loops->len || range.least == range.most;
    }
  }
  for (size_t row = 0; row <= loops->len; row++) {
    cells[row * CELLS] = text_cell(name);
    const char *part = "straight-line";
    if (row == loops->len)
      part = scenario->has_geometry ? "per launch" : "per thread";
    else if (row > 0)
      part = loop_name(kernel, *AT(unsigned, loops, row), row);
    cells[row * CELLS + 1] = text_cell(part);
    sheet_add_row(sheet, &cells[row * CELLS]);
  }
  add_notes(kernel, name, &course, is_exact, sheet->notes);
}

// For people, each kernel gets a table of its own, turned so that it is narrow.
static void write_turned(const Sheet *sheet, size_t first, size_t end) {
  g_autofree Cell *cells = g_new0(Cell, (end - first) * CELLS);
  g_autoptr(GPtrArray) headings = g_ptr_array_new();
  g_ptr_array_add(headings, "");
  for (size_t row = first; row < end; row++) {
    Cell *own = &cells[(row - first) * CELLS];
    sheet->fill(sheet->context, row, own);
    g_ptr_array_add(headings,
                    g_strndup(own[1].text, strstr(own[1].text, ", each")
                                               ? strlen(own[1].text) - strlen(", each iteration")
                                               : strlen(own[1].text)));
  }
  g_ptr_array_add(headings, NULL);
  Sheet turned = sheet_new((const char *const *)headings->pdata);
  g_autofree Cell *line = g_new(Cell, end - first + 1);
  for (size_t i = NAMING_CELLS; i < CELLS; i++) {
    bool is_zero = i > NAMING_CELLS;
    line[0] = text_cell(sheet->headings->pdata[i]);
    for (size_t row = 0; row < end - first; row++) {
      line[row + 1] = cells[row * CELLS + i];
      is_zero &= line[row + 1].kind == CELL_COUNT && line[row + 1].whole == 0;
      line[row + 1] = text_cell(cell_text(line[row + 1]));
    }
    if (!is_zero)
      sheet_add_row(&turned, line);
  }
  write_title(cells[0].text);
  write_table(&turned);
  putchar('\n');
}

static void read_size(const char *option, const char *text, uint32_t size[3], uint64_t most) {
  g_auto(GStrv) parts = g_strsplit_set(text, ",x", 0);
  uint64_t value;
  uint64_t product = 1;
  for (unsigned i = 0; i < MAX(g_strv_length(parts), 1); i++) {
    if (i == 3 || !parts[i] ||
        !g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 1, MIN(most / product, INT32_MAX),
                                    &value, NULL)) {
      die("%s takes up to three sizes, such as 16,16, with a product from 1 to %" G_GUINT64_FORMAT
          ", not '%s'",
          option, most, text);
    }
    size[i] = value;
    product *= value;
  }
}

static Scenario read_scenario(const char *grid, const char *block, char **arguments) {
  Scenario scenario = {{1, 1, 1}, {1, 1, 1}, grid != NULL, g_hash_table_new(NULL, NULL)};
  if (!grid != !block)
    die("give both --grid and --block, or neither");
  if (grid) {
    read_size("--grid", grid, scenario.blocks, MAX_GRID_BLOCKS);
    read_size("--block", block, scenario.threads, MAX_BLOCK_THREADS);
  }
  for (; arguments && *arguments; arguments++) {
    g_auto(GStrv) parts =
        g_strsplit(*arguments + (g_str_has_prefix(*arguments, "arg") ? strlen("arg") : 0), "=", 2);
    int64_t position;
    int64_t value;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[0], 10, 0, MAX_POSITION, &position, NULL) ||
        !g_ascii_string_to_signed(parts[1], 10, INT64_MIN, INT64_MAX, &value, NULL)) {
      die("--arg takes a position and a whole number, as in arg0=1000, not '%s'", *arguments);
    }
    g_hash_table_insert(scenario.arguments, GINT_TO_POINTER(position),
                        g_memdup2(&value, sizeof value));
  }
  return scenario;
}

static void compile_with_clang(char **words, const char *ptx) {
  Flags flags = read_flags(words);
  if (flags.inputs->len != 1 || !g_str_has_suffix(flags.inputs->pdata[0], ".cu"))
    die("give one .ptx file, or one .cu file and its compiler flags");
  g_ptr_array_add(flags.words, "--cuda-device-only");
  g_ptr_array_add(flags.words, "-S");
  flags.links = false;
  flags.output = ptx;
  if (build(NULL, DEVICE_CPU, &flags, "compiling") != 0)
    die("the file did not compile; the compiler's messages are above. " TRY_NVCC);
}

static void compile_with_nvcc(char **words, const char *ptx) {
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  g_strv_builder_addv(all, (const char **)words);
  g_strv_builder_add(all, "-ptx");
  NvccBuild build = {.device = DEVICE_CPU, .output = ptx, .activity = "compiling"};
  if (build_with_nvcc(&build, g_strv_builder_end(all)) != 0)
    die("the file did not compile; the compiler's messages are above");
}

static bool is_ptx_file(char **words) {
  return g_str_has_suffix(words[0], ".ptx") && !words[1];
}

static PtxProgram *read_program(char **words, bool uses_nvcc) {
  const char *path = words[0];
  if (!is_ptx_file(words)) {
    path = g_build_filename(scratch_folder(), "device.ptx", NULL);
    (uses_nvcc ? compile_with_nvcc : compile_with_clang)(words, path);
  }
  char *text;
  char *problem;
  size_t size;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &text, &size, &error))
    die("%s", error->message);
  while (size > 0 && !text[size - 1])
    size--; // nvcc's tools may end it so.
  if (strlen(text) < size) {
    die("%s is not PTX, which is plain UTF-8 text; make it with 'nvcc -ptx', or give the .cu file",
        path);
  }
  PtxProgram *program =
      ptx_read(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), NULL, 0, &problem);
  if (!program)
    die("%s, %s", path, problem);
  if (strstr(text, ADD_MARKER))
    die("%s was built with the plugin, so it has counters in it; compile it without", path);
  return program;
}

int command_static(char **words) {
  char *grid = NULL;
  char *block = NULL;
  char **arguments = NULL;
  char *wanted = NULL;
  char *format_name = NULL;
  char *compiler = NULL;
  const GOptionEntry entries[] = {
      COMPILER_OPTION_ENTRY(compiler),
      {"grid", 0, 0, G_OPTION_ARG_STRING, &grid, "The launch's blocks, for its totals", "X[,Y,Z]"},
      {"block", 0, 0, G_OPTION_ARG_STRING, &block, "The threads of each block", "X[,Y,Z]"},
      {"arg", 0, 0, G_OPTION_ARG_STRING_ARRAY, &arguments,
       "An integer argument of the kernel; may be repeated", "argN=VALUE"},
      {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &wanted, "Show only this kernel", "NAME"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &format_name,
       "table (default), csv, json, markdown or latex", "FORMAT"},
      G_OPTION_ENTRY_NULL};
  parse_options(
      &words, "FILE.cu [COMPILER_ARGUMENTS] | FILE.ptx",
      "Gives each kernel's FLOPs, bytes and instruction mix without running it: for one thread's\n"
      "straight-line code, for an iteration of each loop, and in all. Ranges are written "
      "LEAST..MOST.",
      entries, true);
  if (!words[1])
    die("nothing to count; try 'flopmeter static kernels.cu'");
  Format format = choose("--format", format_name, (const char *[]){SHEET_FORMATS, NULL});
  Scenario scenario = read_scenario(grid, block, arguments);
  bool uses_nvcc = wants_nvcc(compiler);
  const GPtrArray *routines = read_routines(read_program(words + 1, uses_nvcc));

  const char *headings[CELLS + 1] = {"kernel", "part"};
  for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
    headings[NAMING_CELLS + i] = shown[i].heading;
  Sheet sheet = sheet_new(headings);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (unsigned i = 0; i < routines->len; i++) {
    Routine *routine = routines->pdata[i];
    if (!routine->is_kernel)
      continue;
    char *name = demangled(routine_symbol(routine));
    g_ptr_array_add(names, name);
    if (wanted && !kernel_is_named(name, wanted))
      continue;
    size_t first = sheet.row_count;
    add_kernel(&sheet, routine, name, &scenario);
    if (format == FORMAT_TABLE)
      write_turned(&sheet, first, sheet.row_count);
  }
  if (names->len == 0)
    die("%s has no kernels; a template has none until it is used", words[1]);
  if (sheet.row_count == 0)
    die("no kernel is named '%s'; the nearest are %s", wanted, nearest_names(wanted, names));
  if (!is_ptx_file(words + 1))
    g_ptr_array_add(sheet.notes,
                    uses_nvcc ? "Counts are of nvcc's PTX." : "Counts are of clang's PTX.");
  if (format == FORMAT_TABLE) {
    g_ptr_array_add(sheet.notes,
                    "Straight-line code and loops are for one thread. A loop's is one iteration as "
                    "compiled, so perhaps unrolled, without its inner loops.");
    sheet.row_count = 0;
  }
  write_sheet(&sheet, format);
  return 0;
}
