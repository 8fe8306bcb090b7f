# These know nothing of LLVM, so the command can use them.
add_library(flopmeter-ptx STATIC
  ptx/cost.c ptx/function.c ptx/intrinsics.c ptx/reader.c ptx/statement.c ptx/types.c
  ptx/execute/arithmetic.c ptx/execute/bits.c ptx/execute/compare.c ptx/execute/describe.c
  ptx/execute/rounding.c graph/flow.c graph/graph.c)
target_include_directories(flopmeter-ptx PUBLIC .)
target_link_libraries(flopmeter-ptx PUBLIC PkgConfig::GLIB m)

add_library(flopmeter-ir STATIC ir/ir.c ir/ptx_call.c)
target_link_libraries(flopmeter-ir PUBLIC flopmeter-ptx flopmeter-llvm)

# The plugin takes LLVM's symbols from the compiler that loads it.
add_library(flopmeter-pass MODULE
  add.c arguments.c asm_probes.c calls.c cfg.c charges.c count.c detail.c embed.c factor.c frequency.c host.c
  induction.c invocation.c ir_cost.c llvm_extras.cpp maths.c module.c names.c parameters.c pass.c
  places.c plan.c prologue.c ptx_cost.c ptx_items.c registers.c shared_tables.c sites.c spaces.c table.c target.c units.c version_check.c)
set_target_properties(flopmeter-pass PROPERTIES PREFIX "")
target_link_libraries(flopmeter-pass PRIVATE flopmeter-ir m ${CMAKE_DL_LIBS})
set_source_files_properties(llvm_extras.cpp PROPERTIES COMPILE_OPTIONS "-fno-rtti;-fno-exceptions;-Wno-shadow")
flopmeter_embed_bitcode(flopmeter-pass module.c DEVICE_BITCODE device/library.c
                        --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-path=${cuda_root} -Wno-unknown-cuda-version
                        -ffreestanding -nogpulib -fno-ident)
