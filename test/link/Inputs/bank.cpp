#include "bank.h"

namespace {

struct Teller {
  int served;
} teller;

} // namespace

using bank::Account;

void bank::audit(long amount) {
  teller.served += amount > 0;
  asm volatile("" ::: "memory");
}

int main(int argc, char **) {
  Account account;
  account.add(argc * 0.5);
  auto grow = [&](int years) { return withInterest(account, years); };
  return grow(bank::Limits<int>{1, 9}.clamp(argc)) + teller.served;
}
