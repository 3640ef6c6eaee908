// An abbreviation, compiled into what the scan asks of each DIE that has it.
#pragma once

#include "select/Outline.h"

namespace dsymkit {

/// Where a DIE stands, which together with its tag decides what kind of piece it is.
enum Setting : uint8_t { InUnsharedScope, InSharedScope, InClass };

/// Attributes of fixed size, of which at most one is a reference, and that a DW_FORM_ref4.
struct FixedRun {
  uint16_t size = 0;
  /// Counts back from the run's end. Four bytes can be read there even without a reference, as a
  /// unit's header precedes its DIEs, so no branch has to ask.
  uint16_t referenceFromEnd = 4;
  bool hasReference = false;
};

/// An attribute that has to be decoded, and the run after it. Nothing parts two references.
struct Stride {
  enum Kind : uint8_t { Uleb, Exprloc, Other, Nothing };

  const AttributeSpec *spec;
  FixedRun after;
  Kind kind;
};

struct alignas(32) Shape {
  FixedRun leading;
  bool hasChildren;
  bool hasLocationList;
  Role role;
  std::array<PieceKind, 3> kindIn;
  uint8_t strideCount;
  uint32_t useCount;
  const Stride *strides;
};

/// The shapes of all of an object's abbreviations, by number.
class Shapes {
public:
  explicit Shapes(const DebugInfo &info);
  Shapes(const Shapes &) = delete;

  Shape &operator[](uint32_t number) { return shapes[number]; }
  std::vector<uint32_t> useCounts() const;

private:
  void addStrides(const Abbreviation &abbreviation, Shape &shape);

  std::vector<Shape> shapes;
  std::vector<Stride> strides;
};

} // namespace dsymkit
