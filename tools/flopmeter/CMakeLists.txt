pkg_check_modules(TOOL_LIBRARIES REQUIRED IMPORTED_TARGET jansson smartcols)
find_library(FLOPMETER_LIBCSV csv REQUIRED)

# All but main, so that tests and fuzzers can link it.
add_library(flopmeter-commands STATIC
  check.c cli.c compile.c diff.c doctor.c nvcc.c report.c run.c static.c
  build/architectures.c build/build.c build/dialect.c build/flags.c build/macros.c build/nvcc.c
  build/nvcc_flags.c build/options.c build/toolchain.c build/word_lists.c
  check/compare.c check/estimates.c check/expect.c
  report/data.c report/fields.c report/findings.c report/formats.c report/html.c report/notes.c
  report/paper.c report/peaks.c report/roofline.c report/sheet.c report/source.c report/terminal.c
  report/text.c report/verdict.c report/weights.c
  results/groups.c results/jobs.c results/profile.c results/reader.c results/rows.c results/times.c)
target_include_directories(flopmeter-commands PUBLIC .)
target_link_libraries(flopmeter-commands PUBLIC flopmeter-model PkgConfig::TOOL_LIBRARIES
                      ${FLOPMETER_LIBCSV} ${FLOPMETER_LIBIBERTY} m ${CMAKE_DL_LIBS})
target_compile_definitions(flopmeter-commands PRIVATE
  BUILT_WITH_CLANG="${llvm_bindir}/clang++" LLVM_MAJOR="${llvm_major}"
  BUILT_WITH_CUDA="${cuda_root}" CUDA_MAJOR=${cuda_major}
  PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report")
set_source_files_properties(report/html.c PROPERTIES OBJECT_DEPENDS
  "${CMAKE_CURRENT_SOURCE_DIR}/report/page.css;${CMAKE_CURRENT_SOURCE_DIR}/report/page.js")

add_executable(flopmeter-command main.c)
set_target_properties(flopmeter-command PROPERTIES OUTPUT_NAME flopmeter)
target_link_libraries(flopmeter-command PRIVATE flopmeter-commands)

# The build folder has the same layout as an installation.
foreach(header flopmeter.h flopmeter-nvcc.h flopmeter-unchecked.txt)
  configure_file(${PROJECT_SOURCE_DIR}/include/${header} ${PROJECT_BINARY_DIR}/include/${header} COPYONLY)
endforeach()

# For builds that run nvcc by that name.
foreach(variant cpu cpu-detail gpu gpu-detail)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/flopmeter/${variant})
  file(CREATE_LINK ../../../bin/flopmeter ${PROJECT_BINARY_DIR}/libexec/flopmeter/${variant}/nvcc SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../lib/libflopmeter-cpu.so ${PROJECT_BINARY_DIR}/libexec/flopmeter/cpu/libcudart.so SYMBOLIC)
