find_library(FLOPMETER_BOOST_CONTEXT NAMES libboost_context.a REQUIRED)

add_library(flopmeter-cpu-settings INTERFACE)
target_include_directories(flopmeter-cpu-settings INTERFACE .)
target_link_libraries(flopmeter-cpu-settings INTERFACE flopmeter-ir flopmeter-cuda)

# CUDA's headers rename the functions that take a stream when the default one is per thread.
foreach(variant legacy per-thread)
  add_library(flopmeter-cpu-${variant} OBJECT api/capture.c api/devices.c api/graphs.c api/memory.c api/nodes.c
              api/streams.c api/textures.c)
  target_link_libraries(flopmeter-cpu-${variant} PRIVATE flopmeter-cpu-settings)
  target_compile_options(flopmeter-cpu-${variant} PRIVATE -Wno-unused-parameter)
endforeach()
target_compile_definitions(flopmeter-cpu-per-thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)

add_library(flopmeter-cpu SHARED
  device.c event.c executable.c graph.c memory.c registry.c stream.c task.c
  jit/compile.c jit/lower_ptx.c jit/operations.c jit/program.c jit/retarget.c
  run/block.c run/grid.c run/matrix.c run/system.c run/texture.c run/warp.c run/worker.c)
target_link_libraries(flopmeter-cpu PRIVATE flopmeter-cpu-legacy flopmeter-cpu-per-thread flopmeter-cpu-settings
                      ${FLOPMETER_LIBLLVM} ${FLOPMETER_BOOST_CONTEXT} ${FLOPMETER_LIBIBERTY} Threads::Threads m)
# Its threads and signal handlers outlive a dlclose.
target_link_options(flopmeter-cpu PRIVATE LINKER:-z,nodelete,--exclude-libs,ALL)
set_target_properties(flopmeter-cpu PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
flopmeter_embed_bitcode(flopmeter-cpu jit/compile.c INLINE_BITCODE inline/library.c -fno-math-errno -ffp-contract=off
                        -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -fno-stack-protector -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/pass)
