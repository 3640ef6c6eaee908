// Writes a .debug_names index from a description, right or wrong.
#pragma once

#include "index/Table.h"

#include <dwarf.h>

namespace dsymkit::verify::test {

struct EntrySpec {
  uint32_t die = 0;
  int parent = -1; // among all entries in order, or -1 for DW_FORM_flag_present
  uint8_t unit = 0;
};

struct NameSpec {
  std::string text; // empty for entries that no name leads to
  std::vector<EntrySpec> entries;
};

struct IndexSpec {
  std::vector<NameSpec> names;
  uint32_t unitCount = 1;
  uint32_t bucketCount = 1;
  uint8_t offsetSize = 4;
  ByteOrder order = ByteOrder::Little;
  std::string augmentation = "LLVM0700";
  /// Code 1 is for an entry with a parent, code 2 for one without.
  // clang-format off
  std::vector<uint8_t> abbreviations = {
      1, DW_TAG_class_type, DW_IDX_compile_unit, DW_FORM_data1, DW_IDX_die_offset, DW_FORM_ref4,
         DW_IDX_parent, DW_FORM_ref4, 0, 0,
      2, DW_TAG_namespace, DW_IDX_compile_unit, DW_FORM_data1, DW_IDX_die_offset, DW_FORM_ref4,
         DW_IDX_parent, DW_FORM_flag_present, 0, 0,
      0};
  // clang-format on
};

struct BuiltIndex {
  std::string section;
  std::string strings;
  ByteOrder order;
  size_t listOffsetsAt; // where the array of list offsets starts

  TableInput input() const { return {section, strings, order}; }
};

BuiltIndex build(const IndexSpec &spec);

} // namespace dsymkit::verify::test
