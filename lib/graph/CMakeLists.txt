# Loops and spanning trees of flow graphs.
add_library(flopmeter-graph STATIC flow.c graph.c)
target_include_directories(flopmeter-graph PUBLIC include)
target_link_libraries(flopmeter-graph PUBLIC flopmeter-support m)
