// Walks a function's blocks in the order of the text, and copies the text up to each anchor.
//
// A block that was added goes just before the one that it leads to. There its label is in the same
// scope as that block's, and so any branch that can name the one can name the other.
//
// An added phi has two registers. Each predecessor sets the first, and the block copies that to the
// second. So it is harmless that a predecessor may then branch elsewhere.
#include "splice/splicer.h"
#include <string.h>

static const char *new_label(Splicer *splicer) {
  return make_text(splicer, "$L__flopmeter_%u", splicer->labels++);
}

static const char *label_of(Splicer *splicer, LLVMBasicBlockRef block) {
  const PtxStatement *label;
  if (block_kind(splicer->lifted, block, &label) == BLOCK_AT_LABEL)
    return label->words[0];
  if (!g_hash_table_contains(splicer->names, block))
    g_hash_table_insert(splicer->names, block, (char *)new_label(splicer));
  return g_hash_table_lookup(splicer->names, block);
}

static bool is_needed(const Splicer *splicer, LLVMValueRef value) {
  return g_hash_table_contains(splicer->needed, value);
}

static void replace_name(Splicer *splicer, const PtxOperand *operand, const char *with) {
  skip_text(splicer, operand->offset, operand->offset + strlen(operand->name));
  g_string_append(splicer->out, with);
}

static void copy_register(Splicer *splicer, LLVMValueRef value, const PtxSymbol *symbol) {
  write_move(splicer, bits_of(splicer, value), result_register(splicer, value), symbol->name);
}

static void copy_result(Splicer *splicer, LLVMValueRef value, const PtxStatement *statement,
                        unsigned index) {
  const PtxOperand *result = AT(PtxOperand, statement->operands, 0);
  if (ptx_is(statement, "call") && result->asm_index < 0) {
    write_line(splicer, "ld.param.b%u %s, [%s];", bits_of(splicer, value),
               result_register(splicer, value), result->name);
    return;
  }
  while (result->asm_index != (int)index)
    result++;
  copy_register(splicer, value, result->symbol);
}

static void write_statement(Splicer *splicer, LLVMValueRef anchor, const PtxStatement *statement) {
  if (ir_callee(anchor)) {
    g_autofree char *name = ir_name_in_ptx(ir_callee(anchor));
    replace_name(splicer, ptx_callee(statement), name);
  }
  // The one instruction that the pass may take out.
  if (ptx_is(statement, "setmaxnreg") && !strstr(ir_asm_or_intrinsic(anchor), "setmaxnreg"))
    skip_text(splicer, statement->offset, statement->end);
  copy_text(splicer, statement->end);
  if (is_needed(splicer, anchor))
    copy_result(splicer, anchor, statement, 0);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(anchor); i++) {
    LLVMValueRef value = LLVMGetOperand(anchor, i);
    if (g_hash_table_lookup(splicer->homes, value) == anchor && is_needed(splicer, value))
      copy_result(splicer, value, statement, i);
  }
}

static const char *incoming_register(Splicer *splicer, LLVMValueRef phi) {
  return named_register(splicer, LLVMGetOperandUse(phi, 0), bits_of(splicer, phi));
}

static void write_needed(Splicer *splicer, LLVMValueRef value) {
  if (register_of_phi(splicer, value)) {
    copy_register(splicer, value, register_of_phi(splicer, value));
  } else if (LLVMIsAPHINode(value)) {
    write_move(splicer, bits_of(splicer, value), result_register(splicer, value),
               incoming_register(splicer, value));
  } else if (LLVMIsAExtractValueInst(value)) {
    copy_result(splicer, value, lifted_statement(splicer->lifted, LLVMGetOperand(value, 0)),
                *LLVMGetIndices(value));
  } else if (!g_hash_table_contains(splicer->homes, value)) {
    write_instruction(splicer, value);
  }
}

static void feed_phis(Splicer *splicer, LLVMBasicBlockRef block, LLVMBasicBlockRef successor) {
  for (LLVMValueRef phi = LLVMGetFirstInstruction(successor); LLVMIsAPHINode(phi);
       phi = LLVMGetNextInstruction(phi)) {
    if (!is_needed(splicer, phi) || register_of_phi(splicer, phi))
      continue;
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != block)
      i++;
    const char *value = operand_text(splicer, LLVMGetIncomingValue(phi, i));
    write_move(splicer, bits_of(splicer, phi), incoming_register(splicer, phi), value);
  }
}

// The old table stays, unused.
static void retarget_table(Splicer *splicer, LLVMValueRef choice, const PtxStatement *branch) {
  g_autoptr(GString) targets = g_string_new(NULL);
  bool has_changed = false;
  for (unsigned i = 0; i < LLVMGetNumSuccessors(choice); i++) {
    const PtxStatement *label;
    has_changed |= block_kind(splicer->lifted, LLVMGetSuccessor(choice, i), &label) == BLOCK_ADDED;
    g_string_append_printf(targets, i > 0 ? ", %s" : "%s",
                           label_of(splicer, LLVMGetSuccessor(choice, i)));
  }
  if (!has_changed)
    return;
  const char *table = new_label(splicer);
  copy_text(splicer,
            MAX(branch->offset, splicer->copied)); // Only there are all the targets in scope.
  write_line(splicer, "%s: .branchtargets %s;", table, targets->str);
  write_line(splicer, "%s", "");
  replace_name(splicer, ptx_operand(branch, 1), table);
}

// Code may have to run only if the guard holds, so the guard becomes a branch past the statement.
static void branch_past(Splicer *splicer, const PtxStatement *guarded, LLVMBasicBlockRef past) {
  skip_text(splicer, guarded->offset, guarded->words_offset);
  write_line(splicer, "@%s%s bra %s;\n\t", guarded->guard.negated ? "" : "!", guarded->guard.name,
             label_of(splicer, past));
}

// Returns the block that control falls through to, or NULL.
static LLVMBasicBlockRef write_terminator(Splicer *splicer, LLVMValueRef last) {
  unsigned count = LLVMGetNumSuccessors(last);
  for (unsigned i = 0; i < count; i++)
    feed_phis(splicer, LLVMGetInstructionParent(last), LLVMGetSuccessor(last, i));
  const PtxStatement *statement = lifted_statement(splicer->lifted, last);
  if (statement) {
    if (LLVMIsASwitchInst(last))
      retarget_table(splicer, last, statement);
    else if (count > 0)
      replace_name(splicer, ptx_operand(statement, 0),
                   label_of(splicer, LLVMGetSuccessor(last, 0)));
    copy_text(splicer, statement->end);
    return LLVMIsABranchInst(last) && count == 2 ? LLVMGetSuccessor(last, 1) : NULL;
  }
  if (count < 2)
    return count ? LLVMGetSuccessor(last, 0) : NULL;
  if (block_kind(splicer->lifted, LLVMGetSuccessor(last, 0), &statement) == BLOCK_GUARDED) {
    branch_past(splicer, statement, LLVMGetSuccessor(last, 1));
    return LLVMGetSuccessor(last, 0);
  }
  write_line(splicer, "@%s bra %s;", operand_text(splicer, LLVMGetCondition(last)),
             label_of(splicer, LLVMGetSuccessor(last, 0)));
  return LLVMGetSuccessor(last, 1);
}

static LLVMBasicBlockRef write_block(Splicer *splicer, LLVMBasicBlockRef block) {
  LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at != last;
       at = LLVMGetNextInstruction(at)) {
    const PtxStatement *statement = lifted_statement(splicer->lifted, at);
    if (statement)
      write_statement(splicer, at, statement);
    else if (is_needed(splicer, at))
      write_needed(splicer, at);
  }
  return write_terminator(splicer, last);
}

// Maps each block of the text to the added ones that lead to it.
static GHashTable *find_added_blocks(const Splicer *splicer, LLVMValueRef function) {
  GHashTable *before = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH_BLOCK (block, function) {
    LLVMBasicBlockRef next = block;
    const PtxStatement *statement;
    while (block_kind(splicer->lifted, next, &statement) == BLOCK_ADDED)
      next = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(next), 0);
    if (next == block)
      continue;
    if (!g_hash_table_contains(before, next))
      g_hash_table_insert(before, next, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(before, next), block);
  }
  return before;
}

static void go_on_to(Splicer *splicer, LLVMBasicBlockRef falling, LLVMBasicBlockRef next) {
  if (falling && falling != next)
    write_line(splicer, "bra %s;", label_of(splicer, falling));
}

// Writes what comes before a block of the text, up to the end of its label.
static void lead_in(Splicer *splicer, LLVMBasicBlockRef block, LLVMBasicBlockRef falling,
                    const GPtrArray *added) {
  const PtxStatement *label;
  BlockKind kind = block_kind(splicer->lifted, block, &label);
  if (kind == BLOCK_AT_LABEL)
    copy_text(splicer, label->offset);
  for (unsigned i = 0; added && i < added->len; i++) {
    go_on_to(splicer, falling, added->pdata[i]);
    write_line(splicer, "%s:", label_of(splicer, added->pdata[i]));
    falling = write_block(splicer, added->pdata[i]);
  }
  go_on_to(splicer, falling, block);
  if (kind == BLOCK_AT_LABEL) {
    g_string_append(splicer->out, added ? "\n" : "");
    copy_text(splicer, label->end);
  } else if (added || kind == BLOCK_PAST_GUARD) {
    write_line(splicer, "%s:", label_of(splicer, block));
  }
}

void splice_body(Splicer *splicer, LLVMValueRef function) {
  g_hash_table_remove_all(splicer->homes);
  g_hash_table_remove_all(splicer->needed);
  g_hash_table_remove_all(splicer->names);
  find_needs(splicer, function);
  size_t start = splicer->out->len;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (is_needed(splicer, LLVMGetParam(function, i)))
      write_argument(splicer, LLVMGetParam(function, i));

  g_autoptr(GHashTable) before = find_added_blocks(splicer, function);
  LLVMBasicBlockRef falling = LLVMGetEntryBasicBlock(function);
  FOR_EACH_BLOCK (block, function) {
    const PtxStatement *statement;
    if (block_kind(splicer->lifted, block, &statement) == BLOCK_ADDED)
      continue;
    lead_in(splicer, block, falling, g_hash_table_lookup(before, block));
    falling = write_block(splicer, block);
  }
  copy_text(splicer, splicer->source->end[-1].end);
  insert_registers(splicer, start);
}
