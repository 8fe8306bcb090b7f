add_library(flopmeter SHARED
  annotations/public_api.c
  core/devices.c core/drains.c core/groups.c core/images.c core/index.c core/lifecycle.c core/regions.c
  core/replicas.c core/settle.c core/stack.c core/state.c core/summary.c core/totals.c core/writer.c
  cudart/graphs.c cudart/hooks.c cudart/launches.c
  gpu/cudart.c gpu/driver.c gpu/timing.c
  system/output.c system/process.c system/profile.c)
target_include_directories(flopmeter PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(flopmeter PRIVATE flopmeter-profile flopmeter-cuda Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(flopmeter INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(flopmeter PRIVATE CUPTI_LIBRARY="libcupti.so.${cuda_major}")
# It stays loaded after a dlclose, to write the summary at exit.
target_link_options(flopmeter PRIVATE LINKER:-z,nodelete)
set(cupti_folders ${cuda_root}/lib64 ${cuda_root}/lib ${cuda_root}/extras/CUPTI/lib64)
set_target_properties(flopmeter PROPERTIES BUILD_RPATH "${cupti_folders}" INSTALL_RPATH "${cupti_folders}")

# What nvcc's builds link as well.
add_library(flopmeter-nvcc STATIC
  nvcc/cudart_calls.c nvcc/cupti_calls.c nvcc/driver_calls.c nvcc/forward.c nvcc/objects.c nvcc/regions.c
  nvcc/streams.c)
target_include_directories(flopmeter-nvcc PRIVATE . ${PROJECT_SOURCE_DIR}/lib/abi/include)
target_link_libraries(flopmeter-nvcc PUBLIC flopmeter)
target_compile_definitions(flopmeter-nvcc PRIVATE CUDA_MAJOR=${cuda_major})
set_target_properties(flopmeter-nvcc PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/flopmeter)
foreach(header nvcc/redirect.h ../lib/abi/include/abi/hooked_calls.h)
  configure_file(${header} ${PROJECT_BINARY_DIR}/libexec/flopmeter COPYONLY)
endforeach()
