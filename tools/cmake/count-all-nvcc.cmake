# As count-all.cmake, but the project's own nvcc compiles.
set(FLOPMETER_COMPILER nvcc)
include(${CMAKE_CURRENT_LIST_DIR}/count-all.cmake)
