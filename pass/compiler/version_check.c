// Stops a compiler of another LLVM version with a clear message, before the plugin's C++
// constructors can crash it.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor(101))) static void check_llvm_version(void) {
  // LLVMGetVersion appeared in LLVM 16.
  void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  unsigned major = 0;
  if (get_version)
    get_version(&major, NULL, NULL);
  if (major == LLVM_VERSION_MAJOR)
    return;
  char found[32] = "an older LLVM";
  if (major)
    snprintf(found, sizeof found, "LLVM %u", major);
  fprintf(stderr,
          "flopmeter: error: this plugin was built for LLVM %d, but the compiler uses %s. Compile "
          "with clang++-%d or 'flopmeter c++', or rebuild flopmeter with -DFLOPMETER_LLVM_CONFIG "
          "set to the "
          "compiler's llvm-config.\n",
          LLVM_VERSION_MAJOR, found, LLVM_VERSION_MAJOR);
  _exit(1);
}
