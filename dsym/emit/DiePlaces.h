#pragma once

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

  OffsetIndex numbers;
  List<UnitOffset> places;
};

} // namespace dsymkit
