# Conveniences over LLVM's C API, and the way from PTX to IR and back. Its users say where LLVM's
# symbols come from.
add_library(flopmeter-ir STATIC
  ir.c ptx_call.c
  lift/body.c lift/calls.c lift/carried.c lift/lifter.c lift/marks.c lift/module.c lift/native.c
  lift/operands.c lift/signatures.c lift/variables.c
  splice/body.c splice/module.c splice/needs.c splice/output.c splice/own_code.c splice/values.c)
target_include_directories(flopmeter-ir PUBLIC include PRIVATE .)
target_link_libraries(flopmeter-ir PUBLIC flopmeter-ptx flopmeter-llvm)
