// Each call is sent to a function of this module that tells the runtime before and after it.
#include "host/wrappers.h"
#include "abi/hooks.h"
#include <stddef.h>

// Positions count from the end if negative, since ABIs pass dim3 in different numbers of arguments.
enum { NONE = 100, SHARED_BYTES_POSITION = -2 };

static const struct {
  const char *name; // Also with the suffix _ptsz.
  HookKind kind;
  int subject, detail;
} hooks[] = {
    {"cudaLaunchKernel", HOOK_LAUNCH, 0, -1},
    {"cudaLaunchCooperativeKernel", HOOK_LAUNCH, 0, -1},
    {"cudaLaunchKernelExC", HOOK_LAUNCH_CONFIG, 1, 0},
    {"cudaGraphLaunch", HOOK_GRAPH_LAUNCH, 0, 1},
    {"cudaGraphInstantiate", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphInstantiateWithFlags", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphInstantiateWithParams", HOOK_GRAPH_BUILD, 0, 1},
    {"cudaGraphExecUpdate", HOOK_GRAPH_UPDATE, 0, 1},
    {"cudaGraphExecKernelNodeSetParams", HOOK_GRAPH_SET_KERNEL, 0, 2},
    {"cudaGraphExecNodeSetParams", HOOK_GRAPH_SET_NODE, 0, 2},
    {"cudaGraphExecChildGraphNodeSetParams", HOOK_GRAPH_SET_CHILD, 0, 2},
    {"cudaGraphAddNode", HOOK_GRAPH_ADD_NODE, 0, -1},
    {"cudaGraphAddNode_v2", HOOK_GRAPH_ADD_NODE, 0, -1},
    {"cudaGraphExecDestroy", HOOK_GRAPH_DESTROY, 0, NONE},
    {"cudaStreamBeginCapture", HOOK_CAPTURE_BEGIN, NONE, NONE},
    {"cudaStreamBeginCaptureToGraph", HOOK_CAPTURE_BEGIN, NONE, NONE},
    {"cudaStreamEndCapture", HOOK_CAPTURE_END, NONE, NONE},
    {"cudaGetKernel", HOOK_KERNEL_HANDLE, 0, 1},
    {"cudaDeviceGetLimit", HOOK_GET_LIMIT, 0, 1},
    {"cuCtxGetLimit", HOOK_GET_LIMIT, 0, 1},
    {"cudaDeviceSetLimit", HOOK_SET_LIMIT, NONE, NONE},
    {"cuCtxSetLimit", HOOK_SET_LIMIT, NONE, NONE},
    {"cuptiSubscribe", HOOK_PROFILER, NONE, NONE},
    {"cuptiSubscribe_v2", HOOK_PROFILER, NONE, NONE},
    {"cuptiActivityRegisterCallbacks", HOOK_PROFILER, NONE, NONE},
    {"cudaDeviceReset", HOOK_RESET, NONE, NONE},
    {"cuCtxDestroy_v2", HOOK_RESET, NONE, NONE},
    {"cuDevicePrimaryCtxReset_v2", HOOK_RESET, NONE, NONE},
    {"cudaDeviceSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaStreamSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaEventSynchronize", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpy", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpy_ptds", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpyFromSymbol", HOOK_WAIT, NONE, NONE},
    {"cudaMemcpyFromSymbol_ptds", HOOK_WAIT, NONE, NONE},
    {"cudaMalloc", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocAsync", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocManaged", HOOK_ALLOCATE, NONE, NONE},
    {"cudaMallocPitch", HOOK_ALLOCATE, NONE, NONE},
};

static LLVMValueRef field_at(const Ir *ir, LLVMValueRef structure, size_t offset) {
  return LLVMBuildGEP2(ir->builder, ir->i8, structure, VALUES(ir_i64(ir, offset)), "");
}

// The wrapper fills in a HookCall, and then does:
//
//     flopmeter_before(module, &call);
//     do status = real(...); while (flopmeter_after(module, &call, status));
static void wrap_function(Host *host, LLVMValueRef real, unsigned kind, int subject, int detail) {
  const Ir *ir = host->ir;
  LLVMBuilderRef builder = ir->builder;
  LLVMTypeRef type = LLVMGlobalGetValueType(real);
  g_autofree char *name = g_strconcat("flopmeter.", ir_name(real), NULL);
  LLVMValueRef wrapper = ir_begin_function(ir, name, type);
  LLVMReplaceAllUsesWith(real, wrapper);
  int count = (int)LLVMCountParams(wrapper);
  LLVMValueRef parameters[count + 1];
  LLVMGetParams(wrapper, parameters);

  bool is_launch = (kind & ~HOOK_PER_THREAD_STREAM) == HOOK_LAUNCH;

  struct {
    int position;
    size_t offset;
  } fields[] = {{subject, offsetof(HookCall, subject)},
                {detail, offsetof(HookCall, detail)},
                {is_launch ? SHARED_BYTES_POSITION : NONE, offsetof(HookCall, shared_bytes)}};

  LLVMTypeRef words = LLVMArrayType2(ir->i64, sizeof(HookCall) / sizeof(uint64_t));
  LLVMValueRef call = LLVMBuildAlloca(builder, words, "call");
  LLVMBuildStore(builder, LLVMConstNull(words), call);
  LLVMBuildStore(builder, ir_i64(ir, kind), field_at(ir, call, offsetof(HookCall, kind)));
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    if (fields[i].position < 0)
      fields[i].position += count;
    if (fields[i].position >= 0 && fields[i].position < count)
      LLVMBuildStore(builder, parameters[fields[i].position], field_at(ir, call, fields[i].offset));
  }
  ir_call(ir, "flopmeter_before", ir->nothing, VALUES(descriptor_address(host), call));

  LLVMBasicBlockRef attempt = LLVMAppendBasicBlockInContext(ir->context, wrapper, "attempt");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(ir->context, wrapper, "done");
  LLVMBuildBr(builder, attempt);
  LLVMPositionBuilderAtEnd(builder, attempt);
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    int position = fields[i].position;
    if (position >= 0 && position < count) {
      parameters[position] = LLVMBuildLoad2(builder, LLVMTypeOf(parameters[position]),
                                            field_at(ir, call, fields[i].offset), "");
    }
  }
  LLVMValueRef status = LLVMBuildCall2(builder, type, real, parameters, count, "");
  LLVMValueRef again =
      ir_call(ir, "flopmeter_after", ir->i32, VALUES(descriptor_address(host), call, status));
  LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, again, ""), attempt, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, status);
}

void wrap_calls(Host *host) {
  for (size_t i = 0; i < G_N_ELEMENTS(hooks) * 2; i++) {
    g_autofree char *name = g_strconcat(hooks[i / 2].name, i % 2 ? "_ptsz" : "", NULL);
    LLVMValueRef real = LLVMGetNamedFunction(host->ir->module, name);
    if (real && LLVMIsDeclaration(real) && LLVMGetFirstUse(real) &&
        LLVMGetReturnType(LLVMGlobalGetValueType(real)) == host->ir->i32) {
      wrap_function(host, real, hooks[i / 2].kind | (i % 2 ? HOOK_PER_THREAD_STREAM : 0),
                    hooks[i / 2].subject, hooks[i / 2].detail);
    }
  }
}
