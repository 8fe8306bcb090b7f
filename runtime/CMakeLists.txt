# From counters to totals; the command shares this.
add_library(flopmeter-totals STATIC bytes.c columns.c gaps.c identity.c job.c table.c tally.c text.c)
target_include_directories(flopmeter-totals INTERFACE ${PROJECT_SOURCE_DIR})

add_library(flopmeter SHARED banks.c devices.c drains.c driver.c graphs.c groups.c hooks.c interface.c
            launches.c lifecycle.c output.c process.c profile.c settle.c writer.c summary.c timing.c)
target_link_libraries(flopmeter PRIVATE flopmeter-totals flopmeter-cuda Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(flopmeter INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(flopmeter PRIVATE CUPTI_LIBRARY="libcupti.so.${cuda_major}")
# It stays loaded after a dlclose, to write the summary at exit.
target_link_options(flopmeter PRIVATE LINKER:-z,nodelete)
set(cupti_folders ${cuda_root}/lib64 ${cuda_root}/lib ${cuda_root}/extras/CUPTI/lib64)
set_target_properties(flopmeter PROPERTIES BUILD_RPATH "${cupti_folders}" INSTALL_RPATH "${cupti_folders}")
