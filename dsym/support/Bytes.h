// Views of raw bytes. Every format that we read or write here is little-endian.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace dsymkit {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const uint8_t>;

inline Bytes asBytes(llvm::StringRef text) { return {text.bytes_begin(), text.size()}; }

inline llvm::StringRef asText(Bytes bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

/// Asks for as many cache lines as most mangled names take. They need not exist.
inline void prefetchText(const void *start) {
  constexpr size_t cacheLine = 64;
  for (size_t line = 0; line < 3; ++line)
    __builtin_prefetch(static_cast<const char *>(start) + line * cacheLine);
}

template <typename T> T load(const uint8_t *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T> void store(uint8_t *to, const T &value) {
  std::memcpy(to, &value, sizeof value);
}

} // namespace dsymkit
