// From the IR back to the statements that it came from.
#include "lift/marks.h"

const PtxStatement *lifted_statement(const Lifted *lifted, LLVMValueRef anchor) {
  LLVMValueRef node = LLVMGetMetadata(anchor, lifted->anchor_kind);
  if (!node)
    return NULL;
  LLVMValueRef number;
  LLVMGetMDNodeOperands(node, &number);
  return statement_numbered(lifted, LLVMConstIntGetZExtValue(number));
}

const PtxStatement *lifted_header(const Lifted *lifted, LLVMValueRef function) {
  unsigned number = ir_number_attribute(function, HEADER_ATTRIBUTE, G_MAXUINT);
  return number == G_MAXUINT ? NULL : statement_numbered(lifted, number);
}

// LLVM names a block that splits an edge after its successor, with a suffix.
BlockKind block_kind(const Lifted *lifted, LLVMBasicBlockRef block,
                     const PtxStatement **statement) {
  const char *name = LLVMGetBasicBlockName(block);
  if (name[0] != BLOCK_MARK)
    return BLOCK_ADDED;
  char *end;
  unsigned number = g_ascii_strtoull(name + 2, &end, 10);
  if (*end)
    return BLOCK_ADDED;
  *statement = statement_numbered(lifted, number);
  return (BlockKind)name[1];
}
