#pragma once

namespace bank {

template <typename T> struct Limits {
  static constexpr int digits = sizeof(T) * 3;
  T low, high;
  T clamp(T value) const { return value < low ? low : value > high ? high : value; }
};

class Account {
public:
  enum class State { Open, Frozen };
  struct Entry {
    long amount;
    const Entry *previous;
  };

  virtual ~Account() = default;
  virtual long balance() const;
  template <typename T> void add(T amount) { last = {last.amount + long(amount), &last}; }

  State state = State::Open;
  Entry last{};
  union {
    struct {
      short branch, serial;
    } parts;
    int number = 0;
  };
};

void audit(long amount);
long withInterest(Account &account, int years);

} // namespace bank
