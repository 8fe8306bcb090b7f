# All but main, so that fuzzers can link it.
add_library(flopmeter-cicc-steps STATIC options.c signatures.c stub.c)
target_include_directories(flopmeter-cicc-steps PUBLIC .)
target_link_libraries(flopmeter-cicc-steps PUBLIC flopmeter-steps ${FLOPMETER_LIBLLVM})

add_executable(flopmeter-cicc main.c)
target_link_libraries(flopmeter-cicc PRIVATE flopmeter-cicc-steps)
set_target_properties(flopmeter-cicc PROPERTIES OUTPUT_NAME cicc INSTALL_RPATH_USE_LINK_PATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/flopmeter)
