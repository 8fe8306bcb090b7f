// LLVM's integers have no sign, so it comes from the kernel's C++ signature. The type identifier
// that 'flopmeter c++' has clang attach always gives that. Without it the mangled name does, unless
// the kernel is extern "C".
#include "units/arguments.h"
#include "compiler/names.h"
#include <string.h>

// Such as "_ZTSFvjPfE". Free with g_free; NULL if the kernel has none.
static char *type_identifier(LLVMValueRef kernel) {
  unsigned type_kind =
      LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(kernel)), "type", strlen("type"));
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
  char *identifier = NULL;
  for (unsigned i = 0; i < count && !identifier; i++) {
    if (LLVMValueMetadataEntriesGetKind(entries, i) != type_kind)
      continue;
    LLVMValueRef node = LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(kernel)),
                                            LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMValueRef offset_and_name[2];
    if (LLVMGetMDNodeNumOperands(node) != G_N_ELEMENTS(offset_and_name))
      continue;
    LLVMGetMDNodeOperands(node, offset_and_name);
    unsigned length;
    const char *name = LLVMGetMDString(offset_and_name[1], &length);
    if (name)
      identifier = g_strndup(name, length);
  }
  LLVMDisposeValueMetadataEntries(entries);
  return identifier;
}

// The types in the last brackets of a signature. It reads backwards, to keep clear of the name.
static GPtrArray *parameter_types(const char *signature) {
  GPtrArray *types = g_ptr_array_new_with_free_func(g_free);
  const char *end = strrchr(signature, ')');
  int brackets = 0;
  int angles = 0;
  for (const char *at = end; at && at > signature && brackets >= 0;) {
    at--;
    brackets += (*at == ')') - (*at == '(');
    if (brackets == 0)
      angles += (*at == '>') - (*at == '<');
    if (brackets < 0 || (brackets == 0 && angles == 0 && *at == ',')) {
      g_ptr_array_insert(types, 0, g_strstrip(g_strndup(at + 1, end - at - 1)));
      end = at;
    }
  }
  return types;
}

static GPtrArray *source_types(LLVMValueRef kernel) {
  g_autofree char *identifier = type_identifier(kernel);
  g_autofree char *signature = demangle_symbol(identifier ? identifier : ir_name(kernel));
  GPtrArray *types = parameter_types(signature);
  if (types->len != LLVMCountParams(kernel))
    g_ptr_array_set_size(types, 0);
  return types;
}

static ArgumentKind integer_kind(LLVMValueRef parameter, const char *type) {
  static const char *const signed_types[] = {"int", "long", "long long", "wchar_t", NULL};
  static const char *const unsigned_types[] = {"unsigned int", "unsigned long",
                                               "unsigned long long", "char32_t", NULL};
  if (ir_parameter_attribute(parameter, "signext") || g_strv_contains(signed_types, type))
    return ARGUMENT_SIGNED;
  if (ir_parameter_attribute(parameter, "zeroext") || g_strv_contains(unsigned_types, type))
    return ARGUMENT_UNSIGNED;
  return ARGUMENT_OF_UNKNOWN_SIGN;
}

GArray *find_recorded_arguments(LLVMValueRef kernel) {
  GArray *arguments = NEW_ARRAY(RecordedArgument);
  g_autoptr(GPtrArray) types = source_types(kernel);
  for (unsigned i = 0; i < LLVMCountParams(kernel) && arguments->len < MAX_ARGUMENTS; i++) {
    LLVMValueRef parameter = LLVMGetParam(kernel, i);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(parameter));
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) {
      PUSH(RecordedArgument, arguments, parameter, ARGUMENT_DOUBLE);
    } else if (kind == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(LLVMTypeOf(parameter)) <= 64) {
      PUSH(RecordedArgument, arguments, parameter,
           integer_kind(parameter, i < types->len ? types->pdata[i] : ""));
    }
  }
  return arguments;
}
