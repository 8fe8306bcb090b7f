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
