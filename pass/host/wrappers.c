// Each call is sent to a function of this module that tells the runtime before and after it.
#include "host/wrappers.h"
#include "abi/hooks.h"
#include <stddef.h>

#define HOOK_ROW(name, kind, subject, detail) {#name, kind, subject, detail},

static const struct {
  const char *name;
  unsigned kind;
  int subject, detail;
} hooks[] = {FLOPMETER_HOOKED_CALLS(HOOK_ROW)};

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
  } fields[] = {
      {subject, offsetof(HookCall, subject)},
      {detail, offsetof(HookCall, detail)},
      {is_launch ? SHARED_BYTES_POSITION : FLOPMETER_NONE, offsetof(HookCall, shared_bytes)}};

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
  for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
    LLVMValueRef real = LLVMGetNamedFunction(host->ir->module, hooks[i].name);
    if (real && LLVMIsDeclaration(real) && LLVMGetFirstUse(real) &&
        LLVMGetReturnType(LLVMGlobalGetValueType(real)) == host->ir->i32) {
      wrap_function(host, real, hooks[i].kind, hooks[i].subject, hooks[i].detail);
    }
  }
}
