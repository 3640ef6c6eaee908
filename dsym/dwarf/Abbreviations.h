// An abbreviation gives the tag and the attribute layout that many DIEs share. Each is compiled
// once into what the hot loops ask: how to step over a DIE, and which notable attributes it has.
#pragma once

#include "dwarf/Form.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <map>

namespace dsymkit {

enum Trait : uint32_t {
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
  HasLocationList = 1 << 14,
  HasVtableSlot = 1 << 15,
  IsArtificial = 1 << 16,
  HasByteSize = 1 << 17,
  IsAbstractInstance = 1 << 18, // DW_AT_inline
  HasSpecification = 1 << 19,
  HasRuntimeClass = 1 << 20,
};

/// Neighbouring values of fixed size. At most one is a reference, and that a DW_FORM_ref4.
struct FixedValues {
  uint16_t size = 0;
  /// Counts back from their end. Four bytes can be read there even without a reference, as a unit's
  /// header precedes its DIEs, so no branch has to ask.
  uint16_t referenceFromEnd = 4;
  bool hasReference = false;
};

/// One step over a DIE's values: one that has to be decoded, and the fixed ones after it.
struct Stride {
  /// A stride of kind None decodes nothing. It only separates two references.
  enum Kind : uint8_t { Uleb, Exprloc, Other, None };

  const AttributeSpec *spec;
  FixedValues after;
  Kind kind;
};

struct Abbreviation {
  Abbreviation(uint16_t tag, bool hasChildren, std::span<const AttributeSpec> specs);
  // The strides point into the attributes.
  Abbreviation(const Abbreviation &) = delete;
  Abbreviation &operator=(const Abbreviation &) = delete;

  uint16_t tag = 0;
  bool hasChildren = false;
  uint32_t traits = 0;
  /// Dense over all of an input's tables, for side arrays.
  uint32_t number = 0;
  FixedValues leading;
  llvm::SmallVector<Stride, 2> strides;
  std::vector<AttributeSpec> attributes;

  bool has(unsigned anyOf) const { return traits & anyOf; }

  /// Steps over the attribute values of one DIE.
  [[gnu::always_inline]] void skip(Cursor &cursor) const {
    cursor.skip(leading.size);
    for (const Stride &stride : strides) {
      if (stride.kind != Stride::None)
        readValue(cursor, *stride.spec);
      cursor.skip(stride.after.size);
    }
  }
};

class AbbreviationTable {
public:
  /// Appends the table's abbreviations to `storage`.
  AbbreviationTable(Cursor cursor, Encoding encoding, std::deque<Abbreviation> &storage);

  /// Null if there is no such code, or if it has indirect forms.
  const Abbreviation *find(uint64_t code) const {
    return code - 1 < consecutive.size() ? consecutive[code - 1] : findScattered(code);
  }

  /// The numbers of this table's abbreviations run from firstNumber() on.
  uint32_t firstNumber() const { return first; }
  uint32_t size() const { return consecutive.size() + scattered.size(); }
  /// Whether the codes count from 1, in the order of the numbers.
  bool isDense() const { return scattered.empty() && indirect.empty(); }
  /// Whether a DIE may have DW_AT_LLVM_stmt_sequence.
  bool namesLineSequences() const { return traits & HasLineSequence; }
  /// Whether a DIE may name a type unit by its signature.
  bool namesTypeUnits() const { return traits & HasSignature; }

  bool hasIndirectForms() const { return !indirect.empty(); }
  /// With DW_FORM_indirect, each DIE names a form for itself. This gives the abbreviation that has
  /// the forms in `values`, or null. With `storage`, it makes one that is not there yet.
  const Abbreviation *resolveIndirect(uint64_t code, Cursor values, Encoding encoding,
                                      std::deque<Abbreviation> *storage = nullptr) const;

private:
  struct Declaration {
    uint16_t tag;
    bool hasChildren;
    llvm::SmallVector<AttributeSpec, 16> specs;
    /// If it has indirect forms, by those. It is filled before any other thread reads it.
    mutable std::map<std::vector<uint64_t>, const Abbreviation *> resolved = {};
  };

  static Declaration readDeclaration(Cursor &cursor, Encoding encoding);
  const Abbreviation *findScattered(uint64_t code) const;

  uint32_t first;
  uint32_t traits = 0;
  std::vector<const Abbreviation *> consecutive;
  llvm::DenseMap<uint64_t, const Abbreviation *> scattered;
  std::map<uint64_t, Declaration> indirect;
};

} // namespace dsymkit
