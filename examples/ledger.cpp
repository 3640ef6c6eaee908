#include "ledger.h"

namespace bank {

int refusals = 0;

bool Ledger::post(const Entry &entry) {
  if (cents + entry.cents < 0) [[unlikely]] {
    printf("refused: %s wants $%.2f\n", entry.payee, dollars(-entry.cents));
    printf("  the balance is $%.2f\n", dollars(cents));
    printf("  refusals so far: %d\n", ++refusals);
    return false;
  }
  cents += entry.cents;
  return true;
}

} // namespace bank
