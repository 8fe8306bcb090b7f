# What the pass, its device code, the runtime and the CPU device must agree on. Headers only.
add_library(flopmeter-abi INTERFACE)
target_include_directories(flopmeter-abi INTERFACE include)
