find_library(FLOPMETER_BOOST_CONTEXT NAMES libboost_context.a REQUIRED)

# The engine translates and runs kernels. It does not see CUDA's headers.
add_library(flopmeter-cpu-engine STATIC
  engine/testing.c
  engine/jit/builders.c engine/jit/compile.c engine/jit/fusion.c engine/jit/lower_ptx.c
  engine/jit/operations.c engine/jit/pieces.c engine/jit/program.c engine/jit/retarget.c
  engine/run/block.c engine/run/constants.c engine/run/grid.c engine/run/matrix.c
  engine/run/multiprocessors.c engine/run/system.c engine/run/texture.c engine/run/warp.c
  engine/run/worker.c)
target_include_directories(flopmeter-cpu-engine PUBLIC .)
target_link_libraries(flopmeter-cpu-engine PUBLIC flopmeter-graph flopmeter-ir ${FLOPMETER_LIBLLVM}
                      ${FLOPMETER_BOOST_CONTEXT} ${FLOPMETER_LIBIBERTY} Threads::Threads m)
flopmeter_embed_bitcode(flopmeter-cpu-engine engine/jit/compile.c INLINE_BITCODE engine/inline/library.c
                        -fno-math-errno -ffp-contract=off -fno-unroll-loops -fno-vectorize -fno-slp-vectorize
                        -fno-stack-protector -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/lib/ptx/include
                        -I${PROJECT_SOURCE_DIR}/lib/ptx)

# CUDA's headers rename the functions that take a stream when the default one is per thread.
foreach(variant legacy per-thread)
  add_library(flopmeter-cpu-${variant} OBJECT
    cudart/api/capture.c cudart/api/devices.c cudart/api/graphs.c cudart/api/memory.c cudart/api/nodes.c
    cudart/api/streams.c cudart/api/textures.c)
  target_link_libraries(flopmeter-cpu-${variant} PRIVATE flopmeter-cpu-engine flopmeter-cuda)
  target_compile_options(flopmeter-cpu-${variant} PRIVATE -Wno-unused-parameter)
endforeach()
target_compile_definitions(flopmeter-cpu-per-thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)

add_library(flopmeter-cpu SHARED
  cudart/device.c cudart/driver.c cudart/event.c cudart/executable.c cudart/graph.c cudart/memory.c
  cudart/registry.c cudart/stream.c cudart/task.c)
target_link_libraries(flopmeter-cpu PRIVATE flopmeter-cpu-legacy flopmeter-cpu-per-thread flopmeter-cpu-engine flopmeter-cuda)
# Its threads and signal handlers outlive a dlclose.
target_link_options(flopmeter-cpu PRIVATE LINKER:-z,nodelete,--exclude-libs,ALL)
set_target_properties(flopmeter-cpu PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
