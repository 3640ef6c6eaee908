#include "bank.h"

namespace bank {

int ratePercent = 42;

long Account::balance() const { return last.amount; }

static inline __attribute__((always_inline)) long interestOn(long amount) {
  audit(amount);
  return amount * ratePercent / 100;
}

long withInterest(Account &account, int years) {
  static int calls;
  const Limits<int> limits{0, Limits<int>::digits};
  for (int year = 0; year < limits.clamp(years); ++year)
    account.add(interestOn(account.balance()));
  return account.balance() + ++calls;
}

long neverCalled(const Account::Entry &entry) { return entry.amount; }

} // namespace bank
