#include "ledger.h"

int main() {
  const bank::Ledger::Entry entries[] = {
      {"salary", 250000}, {"rent", -120000}, {"yacht", -9000000}};
  bank::Ledger ledger;
  for (const auto &entry : entries)
    ledger.post(entry);
  printf("balance: $%.2f\n", bank::dollars(ledger.balance()));
  return bank::refusals == 1 ? 0 : 1;
}
