// The descriptor hands over the cudart that the object is linked with, which the runtime then uses.
#include "host/descriptor.h"
#include "abi/hooks.h"
#include "emit/structures.h"

#define DESCRIPTOR_NAME "flopmeter.module"

bool has_descriptor(LLVMModuleRef module) {
  return LLVMGetNamedGlobal(module, DESCRIPTOR_NAME) != NULL;
}

LLVMValueRef descriptor_address(Host *host) {
  if (!host->module) {
    host->module = LLVMAddGlobal(host->ir->module, TYPE_OF_FIELDS(host->ir, HOST_MODULE_FIELDS),
                                 DESCRIPTOR_NAME);
  }
  return host->module;
}

void add_kernel(Host *host, LLVMValueRef stub, LLVMValueRef symbol) {
  FIELD_VALUES(HOST_KERNEL_FIELDS) kernel = {.stub = stub, .symbol = symbol};
  g_ptr_array_add(host->kernels, CONSTANT_OF_FIELDS(host->ir, kernel));
}

static LLVMValueRef pointer_list(const Ir *ir, const char *name, LLVMValueRef *items,
                                 unsigned count) {
  if (count == 0)
    return LLVMConstNull(ir->pointer);
  return ir_constant_global(ir, name, LLVMConstArray2(LLVMTypeOf(items[0]), items, count),
                            ADDRESS_GENERIC);
}

static LLVMValueRef list_cudart(const Ir *ir) {
#define CUDART_FUNCTION_NAME(name) #name,
  static const char *const names[] = {CUDART_FUNCTIONS(CUDART_FUNCTION_NAME)};
  LLVMValueRef functions[CUDART_FUNCTION_COUNT];
  for (unsigned i = 0; i < CUDART_FUNCTION_COUNT; i++) {
    functions[i] = LLVMGetNamedFunction(ir->module, names[i]);
    if (!functions[i]) {
      functions[i] =
          LLVMAddFunction(ir->module, names[i], LLVMFunctionType(ir->i32, NULL, 0, true));
    }
  }
  return pointer_list(ir, "flopmeter.cudart", functions, CUDART_FUNCTION_COUNT);
}

void finish_descriptor(Host *host) {
  if (!host->module)
    return;
  const Ir *ir = host->ir;
  LLVMValueRef null = LLVMConstNull(ir->pointer);
  bool uses_regions = LLVMGetNamedFunction(ir->module, "flopmeter_region_begin") != NULL;
  FIELD_VALUES(HOST_MODULE_FIELDS)
  fields = {.abi_version = ir_i64(ir, ABI_VERSION),
            .cudart = list_cudart(ir),
            .header = host->header ? host->header : null,
            .drain = host->drain ? host->drain : null,
            .kernels = pointer_list(ir, "flopmeter.kernels", (LLVMValueRef *)host->kernels->pdata,
                                    host->kernels->len),
            .kernel_count = ir_i64(ir, host->kernels->len),
            .uses_regions = ir_i64(ir, uses_regions)};
  LLVMSetInitializer(host->module, CONSTANT_OF_FIELDS(ir, fields));
  LLVMSetLinkage(host->module, LLVMInternalLinkage);
}
