// Names and paths are bytes, and need not be UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dsymkit::verify {

/// Replaces what is not UTF-8 with U+FFFD.
std::string toUtf8(std::string_view bytes);

/// Valid UTF-8 with no control characters, and so safe for a terminal and for XML.
std::string printable(std::string_view bytes);

/// The case-folding hash of .debug_names.
uint32_t foldedHash(std::string_view bytes);

} // namespace dsymkit::verify
