#include "support/Text.h"

#include <array>
#include <charconv>

namespace dsymkit::verify {

void appendTo(std::string &out, std::string_view text) { out += text; }

void appendTo(std::string &out, uint64_t number) { out += std::to_string(number); }

void appendTo(std::string &out, Hex number) {
  std::array<char, 16> digits{};
  out += "0x";
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), number.value, 16).ptr);
}

void appendTo(std::string &out, const Counted &counted) {
  out += concat(counted.count, " ", counted.count == 1 ? counted.singular : counted.plural);
}

} // namespace dsymkit::verify
