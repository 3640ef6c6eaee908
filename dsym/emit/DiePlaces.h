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
    numbers.append(die);
    places.add(place);
  }
  std::optional<UnitOffset> find(InputOffset die) const {
    uint32_t number = numbers.find(die);
    return number == OffsetIndex::absent ? std::nullopt : std::optional(places[number]);
  }
  DiePlaces handOver() { return {std::move(numbers), places.handOver()}; }

  OffsetIndex numbers;
  List<UnitOffset> places;
};

} // namespace dsymkit
