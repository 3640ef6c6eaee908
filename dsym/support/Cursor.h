// The checked reader that all decoding goes through.
#pragma once

#include "support/Bytes.h"
#include "support/Error.h"

namespace dsymkit {

/// A section's bytes, with the name that error messages give it.
struct Section {
  const char *name;
  Bytes bytes = {};

  size_t size() const { return bytes.size(); }
  bool empty() const { return bytes.empty(); }
};

class Cursor {
public:
  explicit Cursor(const Section &section, uint64_t offset = 0)
      : name(section.name), start(section.bytes.data()), next(start), end(start + section.size()) {
    skip(offset);
  }

  uint64_t offset() const { return next - start; }
  uint64_t remaining() const { return end - next; }
  bool atEnd() const { return next == end; }
  const uint8_t *position() const { return next; }

  /// Splits off the next `size` bytes. The new cursor's offsets still count from the section.
  [[gnu::always_inline]] Cursor take(uint64_t size) {
    Cursor part = *this;
    skip(size);
    part.end = next;
    return part;
  }

  void skip(uint64_t size) {
    if (size > remaining()) [[unlikely]]
      truncated(name, offset(), size);
    next += size;
  }

  Bytes bytes(uint64_t size) {
    skip(size);
    return {next - size, size};
  }

  template <typename T> T read() { return load<T>(bytes(sizeof(T)).data()); }
  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  /// An unsigned integer of 0 to 8 bytes. One masked load spares a branch on the size.
  [[gnu::always_inline]] uint64_t sized(unsigned size) {
    if (remaining() < 8) [[unlikely]]
      return loadTail(bytes(size));
    uint64_t value = load<uint64_t>(next) & sizeMasks[size];
    next += size;
    return value;
  }

  [[gnu::always_inline]] uint64_t uleb() {
    if (next != end && *next < 0x80) [[likely]]
      return *next++;
    if (remaining() >= 2 && next[1] < 0x80) {
      next += 2;
      return (next[-2] & 0x7f) | next[-1] << 7;
    }
    if (remaining() >= 3 && next[2] < 0x80) {
      next += 3;
      return (next[-3] & 0x7f) | (next[-2] & 0x7f) << 7 | next[-1] << 14;
    }
    return advance(decodeLeb(name, start, next, end, false));
  }

  [[gnu::always_inline]] int64_t sleb() {
    if (next != end && *next < 0x80) [[likely]]
      return int8_t(*next++ << 1) >> 1;
    if (remaining() >= 2 && next[1] < 0x80) {
      next += 2;
      return int16_t(((next[-2] & 0x7f) | next[-1] << 7) << 2) >> 2;
    }
    return advance(decodeLeb(name, start, next, end, true));
  }

  [[gnu::always_inline]] StringRef string() {
    const void *nul = atEnd() ? nullptr : std::memchr(next, 0, remaining());
    if (!nul) [[unlikely]]
      truncated(name, offset(), remaining() + 1);
    StringRef text = asText({next, static_cast<const uint8_t *>(nul)});
    next += text.size() + 1;
    return text;
  }

  [[noreturn, gnu::always_inline]] void reject(const Twine &cause) const {
    rejectAt(name, offset(), cause);
  }

private:
  struct Leb {
    uint64_t value;
    unsigned size;
  };
  static constexpr uint64_t sizeMasks[] = {
      0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, ~0ULL >> 8, ~0ULL};

  uint64_t advance(Leb leb) {
    next += leb.size;
    return leb.value;
  }

  // The slow paths take scalars, not a cursor, so that a cursor can live in registers.
  static Leb decodeLeb(const char *name, const uint8_t *start, const uint8_t *next,
                       const uint8_t *end, bool isSigned);
  static uint64_t loadTail(Bytes bytes);
  [[noreturn, gnu::cold]] static void truncated(const char *name, uint64_t offset, uint64_t size);
  [[noreturn, gnu::cold]] static void rejectAt(const char *name, uint64_t offset,
                                               const Twine &cause);

  const char *name;
  const uint8_t *start;
  const uint8_t *next;
  const uint8_t *end;
};

} // namespace dsymkit
