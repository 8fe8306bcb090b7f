# Counts every target that has CUDA files. Include it after project(), or leave the project as it is
# and configure with -DCMAKE_PROJECT_INCLUDE=<this file>.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/flopmeter-config.cmake)

function(flopmeter_instrument_all)
  flopmeter_list_targets(${CMAKE_CURRENT_SOURCE_DIR} targets)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    if(NOT type MATCHES "UTILITY|INTERFACE" AND sources MATCHES "\\.cu(;|>|$)")
      flopmeter_instrument(${target})
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL flopmeter_instrument_all)
