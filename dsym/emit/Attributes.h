#pragma once

#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  /// Starts a unit, whose pieces begin at `root`. `sequences` come from writeLineTable().
  void reset(Draft &draft, PieceIndex root, std::vector<uint32_t> sequences);

  /// Returns how many bytes the input values take.
  size_t write(const Plan &plan, const Cursor &values, FunctionCode function);

private:
  void writeValue(Action action, const Value &value, FunctionCode function);
  void writeSectionReference(InputOffset target);
  void writeAddress(const Value &value, FunctionCode function, bool isIndexed);
  Slot slotAt(InputOffset target) const;

  Draft *draft = nullptr;
  // The unit's shared pieces. References land anywhere, and their slots alone stay in cache.
  OffsetIndex sharedPieces;
  llvm::SmallVector<Slot, 0> slots;
  std::vector<uint32_t> sequences;
};

} // namespace dsymkit
