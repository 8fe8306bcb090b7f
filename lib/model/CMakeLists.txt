# Numbers that are worked out rather than counted.
add_library(flopmeter-model STATIC
  bounds.c cards.c follow.c formula.c routine.c)
target_include_directories(flopmeter-model PUBLIC include)
target_link_libraries(flopmeter-model PUBLIC flopmeter-graph flopmeter-profile flopmeter-ptx PkgConfig::GMP)
