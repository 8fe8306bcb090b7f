# Conveniences over LLVM's C API. Its users say where LLVM's symbols come from.
add_library(flopmeter-ir STATIC ir.c ptx_call.c)
target_include_directories(flopmeter-ir PUBLIC include)
target_link_libraries(flopmeter-ir PUBLIC flopmeter-ptx flopmeter-llvm)
