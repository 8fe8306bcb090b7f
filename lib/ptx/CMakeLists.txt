# Reads PTX, and knows what each instruction costs and computes.
add_library(flopmeter-ptx STATIC
  cost.c costing.c function.c intrinsics.c matrix_cost.c reader.c statement.c types.c
  execute/arithmetic.c execute/bits.c execute/compare.c execute/describe.c execute/rounding.c)
target_include_directories(flopmeter-ptx PUBLIC include)
target_link_libraries(flopmeter-ptx PUBLIC flopmeter-abi flopmeter-support m)
