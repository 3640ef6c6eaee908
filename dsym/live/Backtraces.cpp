#include "live/Backtraces.h"

namespace dsymkit {

bool isBacktraceAttribute(uint16_t tag, const AttributeSpec &spec) {
  if (isUnitType(Tag(tag)))
    return !spec.isReference() &&
           !llvm::is_contained({DW_AT_macro_info, DW_AT_macros, DW_AT_GNU_macros}, spec.name);
  if (isQualifyingTag(tag))
    return spec.name == DW_AT_name || spec.name == DW_AT_export_symbols;
  if (tag == DW_TAG_imported_unit)
    return spec.name == DW_AT_import;
  if (spec.name == DW_AT_specification || spec.name == DW_AT_abstract_origin)
    return spec.isReference() && (isFrameTag(tag) || tag == DW_TAG_label);
  return !spec.isReference() && llvm::is_contained({DW_AT_name,
                                                    DW_AT_linkage_name,
                                                    DW_AT_MIPS_linkage_name,
                                                    DW_AT_low_pc,
                                                    DW_AT_high_pc,
                                                    DW_AT_ranges,
                                                    DW_AT_entry_pc,
                                                    DW_AT_decl_file,
                                                    DW_AT_decl_line,
                                                    DW_AT_call_file,
                                                    DW_AT_call_line,
                                                    DW_AT_call_column,
                                                    DW_AT_GNU_discriminator,
                                                    DW_AT_declaration,
                                                    DW_AT_external,
                                                    DW_AT_inline,
                                                    DW_AT_artificial,
                                                    DW_AT_trampoline,
                                                    DW_AT_main_subprogram,
                                                    DW_AT_LLVM_stmt_sequence},
                                                   spec.name);
}

void listBacktraceDies(const Unit &unit, InputOffset subtree, List<BacktraceDie> &dies) {
  // The depths in the input of the listed DIEs that are still open.
  llvm::SmallVector<uint32_t, 16> open;
  // The scopes that follow the last function have none in them so far.
  size_t throughLastFunction = 0;
  dies.clear();
  unit.forEachInSubtree(subtree, [&](const Abbreviation &die, Cursor &cursor, uint32_t depth,
                                     InputOffset offset) {
    die.skip(cursor);
    for (; !open.empty() && open.back() >= depth; open.pop_back())
      if (dies.size() > throughLastFunction)
        dies.takeLast();
    // Assembly has labels in place of functions.
    bool isFunction = isFrameTag(die.tag) ||
                      (depth == 0 && (die.tag == DW_TAG_label || die.tag == DW_TAG_imported_unit));
    if (!isFunction && !isQualifyingTag(die.tag))
      return;
    dies.add({offset, uint32_t(open.size())});
    open.push_back(depth);
    throughLastFunction = isFunction ? dies.size() : throughLastFunction;
  });
  dies.truncate(throughLastFunction);
}

} // namespace dsymkit
