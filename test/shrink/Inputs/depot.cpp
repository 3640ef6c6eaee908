#include "depot.h"

namespace depot {

thread_local int loads;

struct OnlyForDeadCode {
  int unused;
};
int deadVariable = 1;
int deadFunction(OnlyForDeadCode *dead) { return dead->unused + deadVariable; }

int Carrier::fare(const Crate &crate) const { return base + crate.gross(); }

[[gnu::cold, gnu::noinline]] static void complain(int weight) { __builtin_printf("%d\n", weight); }

static int ticket() {
  static int issued;
  return ++issued;
}

int load(Rack<Crate, 4> &rack, int weight) {
  Crate crate{weight, Unit::Pallet};
  if (weight > 25) {
    complain(weight);
    crate.weight = crate.scaled(0.5);
    complain(crate.weight);
  }
  rack.put(crate);
  loads += ticket();
  return rack.size();
}

} // namespace depot
