cmake_minimum_required(VERSION 3.25)
project(flopmeter VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Exact FLOP and byte counts for CUDA kernels")

option(FLOPMETER_WERROR "Treat warnings as errors" OFF)
option(FLOPMETER_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

# ---- Dependencies ----

set(FLOPMETER_LLVM_VERSION 22 CACHE STRING "The major version of LLVM to build for: 22 or 19")
find_program(FLOPMETER_LLVM_CONFIG NAMES llvm-config-${FLOPMETER_LLVM_VERSION} llvm-config
             DOC "The llvm-config of the LLVM to build for")
if(NOT FLOPMETER_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM ${FLOPMETER_LLVM_VERSION} was not found. Run ./setup to install it, or "
                      "set FLOPMETER_LLVM_CONFIG.")
endif()
foreach(item version bindir includedir libdir)
  execute_process(COMMAND ${FLOPMETER_LLVM_CONFIG} --${item} OUTPUT_VARIABLE llvm_${item}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
if(llvm_major LESS 19 OR NOT EXISTS ${llvm_bindir}/clang OR NOT EXISTS ${llvm_includedir}/llvm-c/Core.h)
  message(FATAL_ERROR "flopmeter needs LLVM 19 or 22 with its clang and headers, but "
                      "${FLOPMETER_LLVM_CONFIG} gives ${llvm_version} in ${llvm_bindir}. Run ./setup.")
endif()
find_library(FLOPMETER_LIBLLVM NAMES LLVM-${llvm_major} LLVM HINTS ${llvm_libdir} REQUIRED)

find_program(FLOPMETER_PTXAS ptxas HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME
             PATHS /usr/local/cuda PATH_SUFFIXES bin)
cmake_path(SET cuda_root NORMALIZE "${FLOPMETER_PTXAS}/../..")
if(FLOPMETER_PTXAS AND NOT EXISTS ${cuda_root}/nvvm) # It is a link, such as /usr/local/bin/ptxas.
  file(REAL_PATH ${FLOPMETER_PTXAS} ptxas)
  cmake_path(SET cuda_root NORMALIZE "${ptxas}/../..")
endif()
string(REGEX REPLACE "/$" "" cuda_root "${cuda_root}")
if(NOT FLOPMETER_PTXAS OR NOT EXISTS ${cuda_root}/nvvm)
  message(FATAL_ERROR "No CUDA toolkit was found. Run ./setup to fetch the parts that flopmeter "
                      "needs, or set CUDAToolkit_ROOT.")
endif()
find_path(FLOPMETER_CUDA_INCLUDE cuda_runtime_api.h HINTS ${cuda_root}/include REQUIRED)
find_path(FLOPMETER_CUPTI_INCLUDE cupti.h HINTS ${cuda_root}/include ${cuda_root}/extras/CUPTI/include REQUIRED)
file(STRINGS ${FLOPMETER_CUDA_INCLUDE}/cuda_runtime_api.h cudart_version REGEX "define +CUDART_VERSION")
string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9].*" "\\1" cuda_major "${cudart_version}")
message(STATUS "flopmeter: LLVM ${llvm_version} in ${llvm_bindir}, CUDA ${cuda_major} in ${cuda_root}")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
find_library(FLOPMETER_LIBIBERTY NAMES iberty_pic iberty REQUIRED)

# ---- Settings for all of flopmeter's own code ----

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${FLOPMETER_WERROR}>:-Werror>)
add_compile_options(${warnings})
add_compile_definitions(_GNU_SOURCE FLOPMETER_VERSION="${PROJECT_VERSION}")

add_library(flopmeter-llvm INTERFACE)
target_include_directories(flopmeter-llvm SYSTEM INTERFACE ${llvm_includedir})
add_library(flopmeter-cuda INTERFACE)
target_include_directories(flopmeter-cuda SYSTEM INTERFACE ${FLOPMETER_CUDA_INCLUDE} ${FLOPMETER_CUPTI_INCLUDE})

# Compiles a C file to bitcode, for `embedder` to include with EMBED_FILE(name, <macro>).
function(flopmeter_embed_bitcode target embedder macro source)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${macro}.bc)
  add_custom_command(
    OUTPUT ${bitcode} DEPENDS ${source} DEPFILE ${bitcode}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${llvm_bindir}/clang -c -emit-llvm -O2 ${warnings} ${ARGN} -I${PROJECT_SOURCE_DIR}/lib/abi/include
            -MD -MF ${bitcode}.d ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${bitcode})
  target_sources(${target} PRIVATE ${bitcode})
  set_source_files_properties(${embedder} PROPERTIES OBJECT_DEPENDS ${bitcode}
                              COMPILE_DEFINITIONS ${macro}="${bitcode}")
endfunction()

foreach(library abi support profile graph ptx ir model)
  add_subdirectory(lib/${library})
endforeach()
add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(tools/cicc)
add_subdirectory(tools/cpu)
add_subdirectory(tools/flopmeter)
add_subdirectory(tools/cmake)
if(FLOPMETER_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
