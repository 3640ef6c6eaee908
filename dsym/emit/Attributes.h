#pragma once

#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  /// Starts a unit, whose pieces begin at `root`. `sequences` come from writeLineTable().
  void reset(Draft &draft, PieceIndex root, std::vector<uint32_t> sequences);

  /// Reads the values at `cursor`, and leaves it after them.
  void write(const Plan &plan, Cursor &cursor, FunctionCode function);

private:
  void writeValue(Action action, const Value &value, FunctionCode function);
  void writeSectionReference(InputOffset target);
  void writeAddress(const Value &value, FunctionCode function, bool isIndexed);

  Draft *draft = nullptr;
  PieceIndex root = 0;
  OffsetIndex pieceNumbers;
  std::vector<uint32_t> sequences;
};

} // namespace dsymkit
