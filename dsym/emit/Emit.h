#pragma once

#include "emit/OutputUnit.h"

namespace dsymkit {

struct EmittedUnits {
  Accelerator accelerator = Accelerator::None;
  /// In output order. Those of one object are neighbours.
  std::vector<OutputUnit> units;
  KeyTable stringSlots, lineStringSlots;
};

/// Writes every unit that has a kept piece. With no `accelerator`, the index is .debug_names if
/// any unit is DWARF 5, and otherwise the Apple tables.
///
/// It uses up the objects' pieces. If damage comes to light, it adds to `damaged` and returns null.
std::unique_ptr<EmittedUnits> emitUnits(const Workers &workers, LinkObjects &objects,
                                        const InputOptions &options,
                                        std::optional<Accelerator> accelerator,
                                        DamagedObjects &damaged, Diagnostics &diagnostics);

/// Gives back an object's pages and pieces once each of its units has been visited. Thread-safe.
class InputReleaser {
public:
  explicit InputReleaser(std::span<const OutputUnit> units);
  void finished(size_t unit);

private:
  std::span<const OutputUnit> units;
  std::vector<size_t> firstOfObject;
  std::vector<std::atomic<size_t>> remaining;
};

} // namespace dsymkit
