# The command finds its other files by their place beside it, so these folders are fixed.
include(CMakePackageConfigHelpers)
install(TARGETS flopmeter-command RUNTIME DESTINATION bin)
install(TARGETS flopmeter-pass LIBRARY DESTINATION lib)
install(TARGETS flopmeter flopmeter-cpu flopmeter-nvcc EXPORT flopmeter-targets
        LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS flopmeter-cicc RUNTIME DESTINATION libexec/flopmeter)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec DESTINATION . PATTERN cicc EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)
install(FILES ${PROJECT_SOURCE_DIR}/docs/flopmeter.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/flopmeter)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/flopmeter)

configure_file(flopmeter.pc.in flopmeter.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flopmeter.pc DESTINATION lib/pkgconfig)

set_target_properties(flopmeter-cpu PROPERTIES EXPORT_NAME cpu)
set_target_properties(flopmeter-nvcc PROPERTIES EXPORT_NAME nvcc)
write_basic_package_version_file(flopmeter-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT flopmeter-targets NAMESPACE flopmeter:: DESTINATION lib/cmake/flopmeter)
install(FILES count-all.cmake count-all-nvcc.cmake flopmeter-config.cmake flopmeter-instrument.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/flopmeter-config-version.cmake DESTINATION lib/cmake/flopmeter)

# The same names serve a project that takes flopmeter in through FetchContent.
add_library(flopmeter::flopmeter ALIAS flopmeter)
add_library(flopmeter::cpu ALIAS flopmeter-cpu)
add_library(flopmeter::nvcc ALIAS flopmeter-nvcc)
set_property(GLOBAL PROPERTY FLOPMETER_COMMAND ${PROJECT_BINARY_DIR}/bin/flopmeter)
include(flopmeter-instrument.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT flopmeter)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm_major}, clang-tools-${llvm_major}")
  include(CPack)
endif()
