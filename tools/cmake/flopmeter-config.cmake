# Gives flopmeter_instrument() and the libraries flopmeter::flopmeter, flopmeter::nvcc and flopmeter::cpu.
include(${CMAKE_CURRENT_LIST_DIR}/flopmeter-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/flopmeter-instrument.cmake)
get_filename_component(flopmeter_COMMAND ${CMAKE_CURRENT_LIST_DIR}/../../../bin/flopmeter ABSOLUTE)
set_property(GLOBAL PROPERTY FLOPMETER_COMMAND ${flopmeter_COMMAND})
