# The steps of the pass, for the plugin and for the programs that count PTX.
add_library(flopmeter-steps STATIC
  count.c device_side.c pass.c ptx_level.c
  compiler/command_line.c compiler/llvm_extras.cpp compiler/local_limits.c compiler/names.c compiler/ptxas.c
  compiler/settings.c compiler/target.c
  cost/asm_probes.c cost/charges.c cost/ir_cost.c cost/ptx_cost.c cost/ptx_items.c
  emit/add.c emit/branches.c emit/cpu_code.c emit/detail.c emit/hoisting.c emit/module.c emit/prologue.c
  emit/registers.c emit/sites.c emit/stack.c emit/structures.c
  place/cfg.c place/early_exits.c place/factor.c place/frequency.c place/induction.c place/plan.c
  units/arguments.c units/calls.c units/maths.c units/numbered_lines.c
  units/parameters.c units/repeats.c
  units/shared_tables.c units/source_lines.c units/spaces.c units/table.c units/traits.c units/units.c)
target_include_directories(flopmeter-steps PUBLIC .)
target_link_libraries(flopmeter-steps PUBLIC flopmeter-graph flopmeter-ir flopmeter-profile m ${CMAKE_DL_LIBS})
set_source_files_properties(compiler/llvm_extras.cpp PROPERTIES COMPILE_OPTIONS "-fno-rtti;-fno-exceptions;-Wno-shadow")
flopmeter_embed_bitcode(flopmeter-steps emit/module.c DEVICE_BITCODE device/library.c
                        --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-path=${cuda_root} -Wno-unknown-cuda-version
                        -fconvergent-functions -ffreestanding -nogpulib -fno-ident -I${CMAKE_CURRENT_SOURCE_DIR})

# The plugin takes LLVM's symbols from the compiler that loads it.
add_library(flopmeter-pass MODULE
  plugin.c compiler/version_check.c host/descriptor.c host/host.c host/registration.c host/wrappers.c)
set_target_properties(flopmeter-pass PROPERTIES PREFIX "")
target_link_libraries(flopmeter-pass PRIVATE flopmeter-steps)
