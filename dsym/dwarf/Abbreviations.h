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
  IsLvalueQualified = 1 << 21,
  IsRvalueQualified = 1 << 22,
  /// A flag that stands for one of the traits above has its value in each DIE, and may be 0.
  HasExplicitFlag = 1 << 23,
  MayLeaveUnit = 1 << 24, // DW_FORM_ref_addr
  /// Its tag is that of a type, or of an alias template's instance.
  IsType = 1 << 25,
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

/// The abbreviations of an input. A linked file has a table for each unit, and those are much
/// alike, so equal abbreviations are compiled once.
struct AbbreviationStore {
  std::deque<Abbreviation> all;
  /// By their bytes in .debug_abbrev, and the encoding that they were read with.
  llvm::DenseMap<std::pair<StringRef, uint32_t>, const Abbreviation *> bySpelling;

  const Abbreviation &add(uint16_t tag, bool hasChildren, std::span<const AttributeSpec> specs);
};

class AbbreviationTable {
public:
  AbbreviationTable(Cursor cursor, Encoding encoding, AbbreviationStore &store);

  /// Null if there is no such code, or if its meaning depends on the DIE: see resolve().
  const Abbreviation *find(uint64_t code) const {
    return code - 1 < consecutive.size() ? consecutive[code - 1] : findScattered(code);
  }

  /// Those that find() gives, in no particular order.
  std::vector<const Abbreviation *> abbreviations() const;
  /// How many codes, from 1 on, stand for the abbreviations from firstNumber() on.
  uint32_t denseCount() const { return isDense ? consecutive.size() : 0; }
  uint32_t firstNumber() const { return first; }

  /// Whether a DIE may have DW_AT_LLVM_stmt_sequence.
  bool namesLineSequences() const { return traits & HasLineSequence; }
  /// Whether a DIE may name a type unit by its signature.
  bool namesTypeUnits() const { return traits & HasSignature; }

  /// Whether each DIE must go through prepare() before any is read.
  bool dependsOnValues() const { return !variable.empty() || traits & HasExplicitFlag; }
  /// With DW_FORM_indirect, each DIE names a form for itself. And a flag whose value is 0 is as
  /// good as absent. This gives the abbreviation that suits such `values`, or null.
  const Abbreviation *resolve(uint64_t code, Cursor values, Encoding encoding) const;
  /// Makes the abbreviation that resolve() will give.
  void prepare(uint64_t code, Cursor values, Encoding encoding, AbbreviationStore &store);

private:
  struct Declaration {
    uint16_t tag;
    bool hasChildren;
    llvm::SmallVector<AttributeSpec, 16> specs;
    /// By the forms and flags that a DIE chose.
    std::map<std::vector<uint64_t>, const Abbreviation *> resolved = {};

    /// Returns those choices, and appends the attributes that follow from them.
    std::vector<uint64_t> choose(Cursor values, Encoding encoding,
                                 std::vector<AttributeSpec> &chosen) const;
  };
  static Declaration readDeclaration(Cursor &cursor, Encoding encoding);
  const Abbreviation *findScattered(uint64_t code) const;

  uint32_t first;
  uint32_t traits = 0;
  bool isDense = true;
  std::vector<const Abbreviation *> consecutive;
  llvm::DenseMap<uint64_t, const Abbreviation *> scattered;
  std::map<uint64_t, Declaration> variable;
};

} // namespace dsymkit
