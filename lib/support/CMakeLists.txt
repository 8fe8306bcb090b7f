# Macros over GLib and the assembler. Headers only.
add_library(flopmeter-support INTERFACE)
target_include_directories(flopmeter-support INTERFACE include)
target_link_libraries(flopmeter-support INTERFACE PkgConfig::GLIB)
