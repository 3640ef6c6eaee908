// The example includes no system header, so that it builds for macOS on any machine.

#pragma once

extern "C" int printf(const char *format, ...);

namespace bank {

class Ledger {
public:
  struct Entry {
    const char *payee;
    long cents;
  };

  /// Returns false, and explains, if the entry would overdraw the account.
  bool post(const Entry &entry);

  long balance() const { return cents; }

private:
  long cents = 0;
};

extern int refusals;

inline double dollars(long cents) { return static_cast<double>(cents) / 100; }

} // namespace bank
