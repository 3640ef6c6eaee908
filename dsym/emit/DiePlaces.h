#pragma once

#include "dwarf/Unit.h"
#include "support/List.h"
#include "support/OffsetIndex.h"

#include <optional>

namespace dsymkit {

/// Where the DIEs of an input unit went in its output.
struct DiePlaces {
  void reset(InputOffset begin, InputOffset end) {
    numbers.reset(begin, end);
    places.clear();
  }
  /// Takes the DIEs in order.
  void add(InputOffset die, UnitOffset place) {
    places.add(place);
    numbers.append(die, /*isNumbered=*/true, places.size());
  }
  std::optional<UnitOffset> find(InputOffset die) const {
    std::optional<OffsetIndex::Position> found = numbers.find(die);
    return found ? std::optional(places[found->number]) : std::nullopt;
  }
  /// Throws if the DIE is not written.
  [[gnu::always_inline]] UnitOffset get(InputOffset die, const Unit &unit) const {
    if (std::optional<UnitOffset> place = find(die))
      return *place;
    unit.rejectDie(die, "a reference leads to a DIE that cannot be kept");
  }

  OffsetIndex numbers;
  List<UnitOffset> places;
};

} // namespace dsymkit
