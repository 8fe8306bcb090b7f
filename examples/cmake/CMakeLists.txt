cmake_minimum_required(VERSION 3.25)
project(demo LANGUAGES CXX CUDA)

# An installed flopmeter, or else one fetched from the git repository at FLOPMETER_URL.
if(FLOPMETER_URL)
  include(FetchContent)
  FetchContent_Declare(flopmeter GIT_REPOSITORY ${FLOPMETER_URL} GIT_TAG main)
  FetchContent_MakeAvailable(flopmeter)
else()
  find_package(flopmeter REQUIRED)
endif()

add_executable(demo ../demo.cu)
flopmeter_instrument(demo)
