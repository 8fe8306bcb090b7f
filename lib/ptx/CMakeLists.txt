# Reads PTX, and knows what each instruction costs and computes.
add_library(flopmeter-ptx STATIC
  cost.c costing.c function.c intrinsics.c literals.c matrix_cost.c statement.c types.c
  read/declarations.c read/locations.c read/reader.c read/scanner.c
  execute/arithmetic.c execute/bits.c execute/compare.c execute/describe.c execute/rounding.c)
target_include_directories(flopmeter-ptx PUBLIC include PRIVATE .)
target_link_libraries(flopmeter-ptx PUBLIC flopmeter-abi flopmeter-support m)
