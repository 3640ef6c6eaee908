// zlib and zstd, in portions that are compressed apart and then read as one stream.
#pragma once

#include "support/Buffer.h"

#include <memory>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace dsymkit {

/// The values are those of a compression header's `ch_type`.
enum class Compression : uint8_t { None = 0, Zlib = 1, Zstd = 2 };

/// A part of `whole`. Its size does not depend on the thread count, so the output does not.
struct Portion {
  static constexpr size_t maxSize = 2 << 20;

  Bytes whole;
  size_t start = 0;
  size_t size = maxSize;

  Bytes bytes() const { return whole.subspan(start, std::min(size, whole.size() - start)); }
  bool isLast() const { return whole.size() - start <= size; }
};

/// Setting up a compressor costs more than a type unit takes to compress, so a thread keeps one.
class Compressor {
public:
  ~Compressor() { deflateEnd(&zlib); }

  /// Appends to `out`. A stream is what all its portions appended, in order.
  void compress(Compression format, Portion portion, Buffer &out);

private:
  void appendZstd(Portion portion, Buffer &out);
  void appendZlib(Portion portion, Buffer &out);

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx *)> zstd{nullptr, ZSTD_freeCCtx};
  z_stream zlib{};
};

/// Throws unless `stream` fills `out` exactly.
void decompress(Compression format, Bytes stream, std::span<uint8_t> out);

} // namespace dsymkit
