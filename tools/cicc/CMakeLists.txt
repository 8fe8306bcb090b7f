add_executable(flopmeter-cicc main.c options.c signatures.c stub.c)
target_link_libraries(flopmeter-cicc PRIVATE flopmeter-steps ${FLOPMETER_LIBLLVM})
set_target_properties(flopmeter-cicc PROPERTIES OUTPUT_NAME cicc INSTALL_RPATH_USE_LINK_PATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/flopmeter)
