// LLVM's integers have no sign, so it comes from the kernel's C++ signature. The type identifier
// that 'flopmeter c++' has clang attach always gives that. Without it the mangled name does, unless
// the kernel is extern "C".
#include "units/arguments.h"
#include "compiler/names.h"
#include <limits.h>
#include <string.h>

// An attribute of a lifted parameter.
#define TYPE_ATTRIBUTE "source-type"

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

// PTX has pointers as integers, and may have floating-point numbers so too.
static const char *type_of(LLVMValueRef parameter, const GPtrArray *types) {
  unsigned index = ir_parameter_index(parameter);
  LLVMAttributeRef given = LLVMGetStringAttributeAtIndex(LLVMGetParamParent(parameter), index + 1,
                                                         TYPE_ATTRIBUTE, strlen(TYPE_ATTRIBUTE));
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(parameter));
  unsigned length;
  if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
    return "double";
  if (kind != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(LLVMTypeOf(parameter)) > 64)
    return "void*";
  if (given)
    return LLVMGetStringAttributeValue(given, &length);
  if (ir_parameter_attribute(parameter, "signext"))
    return "int";
  if (ir_parameter_attribute(parameter, "zeroext"))
    return "unsigned int";
  return index < types->len ? types->pdata[index] : "";
}

static ArgumentKind kind_of(const char *type) {
  static const char *const signed_types[] = {"signed char", "short",   "int", "long",
                                             "long long",   "wchar_t", NULL};
  static const char *const other_unsigned_types[] = {"bool", "char16_t", "char32_t", NULL};
  if (!strcmp(type, "float") || !strcmp(type, "double"))
    return ARGUMENT_DOUBLE;
  if (!strcmp(type, "char"))
    return CHAR_MIN < 0 ? ARGUMENT_SIGNED : ARGUMENT_UNSIGNED;
  if (g_strv_contains(signed_types, type))
    return ARGUMENT_SIGNED;
  if (g_str_has_prefix(type, "unsigned ") || g_strv_contains(other_unsigned_types, type))
    return ARGUMENT_UNSIGNED;
  return ARGUMENT_OF_UNKNOWN_SIGN;
}

GArray *find_recorded_arguments(LLVMValueRef kernel) {
  GArray *arguments = NEW_ARRAY(RecordedArgument);
  g_autoptr(GPtrArray) types = source_types(kernel);
  for (unsigned i = 0; i < LLVMCountParams(kernel) && arguments->len < MAX_ARGUMENTS; i++) {
    LLVMValueRef parameter = LLVMGetParam(kernel, i);
    const char *type = type_of(parameter, types);
    if (!strpbrk(type, "*&"))
      PUSH(RecordedArgument, arguments, parameter, kind_of(type));
  }
  return arguments;
}

static void clear_parameter(void *parameter) {
  g_free(((SourceParameter *)parameter)->name);
  g_free(((SourceParameter *)parameter)->type);
}

GArray *signature_new(void) {
  GArray *signature = NEW_ARRAY(SourceParameter);
  g_array_set_clear_func(signature, clear_parameter);
  return signature;
}

GArray *signature_of(LLVMValueRef kernel) {
  GArray *signature = signature_new();
  g_autoptr(GPtrArray) types = source_types(kernel);
  for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
    LLVMValueRef parameter = LLVMGetParam(kernel, i);
    PUSH(SourceParameter, signature, g_strdup(ir_name(parameter)),
         g_strdup(type_of(parameter, types)));
  }
  return signature;
}

void apply_signature(LLVMValueRef kernel, const GArray *signature) {
  if (signature->len != LLVMCountParams(kernel))
    return;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(kernel));
  for (unsigned i = 0; i < signature->len; i++) {
    const SourceParameter *parameter = AT(SourceParameter, signature, i);
    LLVMSetValueName2(LLVMGetParam(kernel, i), parameter->name, strlen(parameter->name));
    LLVMAddAttributeAtIndex(kernel, i + 1,
                            LLVMCreateStringAttribute(context, TYPE_ATTRIBUTE,
                                                      strlen(TYPE_ATTRIBUTE), parameter->type,
                                                      strlen(parameter->type)));
  }
}
