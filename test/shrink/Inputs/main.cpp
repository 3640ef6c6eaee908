#include "depot.h"

using namespace depot;

[[gnu::noinline]] static int total(const Rack<Crate, 4> &rack, const Carrier &carrier) {
  auto twice = [](int fare) { return 2 * fare; };
  return twice(carrier.fare(rack.top())) + rack.top().scaled(2);
}

int main(int argc, char **) {
  Rack<Crate, 4> rack;
  Carrier carrier;
  int sum = 0;
  for (int i = 1; i <= 3; ++i) {
    load(rack, 10 * i * argc);
    sum += total(rack, carrier);
  }
  return sum == 0 || loads != 6;
}
