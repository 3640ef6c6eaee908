// An abbreviation gives the tag and the attribute layout that many DIEs share. Each is compiled
// once into what the hot loops ask: how to step over a DIE, and which notable attributes it has.
#pragma once

#include "dwarf/Form.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>

namespace dsymkit {

enum Trait : uint16_t {
  HasName = 1 << 0,
  HasLinkageName = 1 << 1,
  HasOrigin = 1 << 2, // DW_AT_specification or DW_AT_abstract_origin
  HasLowPc = 1 << 3,
  HasRanges = 1 << 4,
  HasLocationExpression = 1 << 5,
  HasConstValue = 1 << 6,
  IsDeclaration = 1 << 7,
  IsExternal = 1 << 8,
  HasExpression = 1 << 9,
  HasSectionOffset = 1 << 10,
  HasSignature = 1 << 11,
  HasAddress = 1 << 12,
  HasLineSequence = 1 << 13,
};

struct Abbreviation {
  uint16_t tag = 0;
  uint16_t traits = 0;
  bool hasChildren = false;
  /// Dense over all of an input's tables, for side arrays.
  uint32_t number = 0;
  /// The bytes that the leading attributes of fixed size take.
  uint32_t fixedBytes = 0;
  /// The rest: each attribute whose size varies, with the bytes of the fixed ones after it.
  llvm::SmallVector<std::pair<AttributeSpec, uint32_t>, 2> strides;
  llvm::SmallVector<AttributeSpec, 0> attributes;

  bool has(unsigned anyOf) const { return traits & anyOf; }

  /// Steps over the attribute values of one DIE.
  [[gnu::always_inline]] void skip(Cursor &cursor) const {
    cursor.skip(fixedBytes);
    for (const auto &[varying, bytesAfter] : strides) {
      readValue(cursor, varying);
      cursor.skip(bytesAfter);
    }
  }
};

class AbbreviationTable {
public:
  /// Appends the table's abbreviations to `storage`.
  AbbreviationTable(Cursor cursor, Encoding encoding, std::deque<Abbreviation> &storage);

  /// Null if there is no such code.
  const Abbreviation *find(uint64_t code) const {
    return code - 1 < consecutive.size() ? consecutive[code - 1] : findScattered(code);
  }

  /// The numbers of this table's abbreviations run from firstNumber() on.
  uint32_t firstNumber() const { return first; }
  uint32_t size() const { return consecutive.size() + scattered.size(); }
  /// Whether the codes count from 1, in the order of the numbers.
  bool isDense() const { return scattered.empty(); }
  bool uses(uint16_t tag) const { return llvm::is_contained(tags, tag); }
  /// Whether a DIE may have DW_AT_LLVM_stmt_sequence.
  bool namesLineSequences() const { return traits & HasLineSequence; }

private:
  const Abbreviation *findScattered(uint64_t code) const;

  uint32_t first;
  uint16_t traits = 0;
  std::vector<const Abbreviation *> consecutive;
  llvm::DenseMap<uint64_t, const Abbreviation *> scattered;
  std::vector<uint16_t> tags;
};

} // namespace dsymkit
