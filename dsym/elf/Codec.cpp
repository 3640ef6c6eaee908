#include "elf/Codec.h"

#include "support/Error.h"

namespace dsymkit {
namespace {

constexpr int zlibWindowLog2 = 15;

size_t checkZstd(size_t result) {
  if (ZSTD_isError(result))
    fail(Twine("zstd: ") + ZSTD_getErrorName(result));
  return result;
}

void checkZlib(int result) {
  if (result != Z_OK && result != Z_STREAM_END)
    fail(Twine("zlib: ") + zError(result));
}

} // namespace

void Compressor::compress(Compression format, Portion portion, Buffer &out) {
  format == Compression::Zstd ? appendZstd(portion, out) : appendZlib(portion, out);
}

// Each portion is a frame, and a zstd stream is any number of frames.
void Compressor::appendZstd(Portion portion, Buffer &out) {
  if (!zstd)
    zstd.reset(ZSTD_createCCtx());
  if (!zstd)
    throw std::bad_alloc();
  Bytes input = portion.bytes();
  size_t start = out.size();
  size_t room = ZSTD_compressBound(input.size());
  out.truncate(start + checkZstd(ZSTD_compressCCtx(zstd.get(), out.extend(room), room, input.data(),
                                                   input.size(), ZSTD_CLEVEL_DEFAULT)));
}

// A zlib stream is a header, deflate blocks and a checksum. A flush ends a portion's blocks on a
// byte boundary, so that the next portion's can follow them.
void Compressor::appendZlib(Portion portion, Buffer &out) {
  constexpr int memoryLevel = 8;
  constexpr uint8_t header[] = {0x78, 0x9c};
  constexpr size_t flushSize = 16;
  if (zlib.state)
    checkZlib(deflateReset(&zlib));
  else
    checkZlib(deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -zlibWindowLog2, memoryLevel,
                           Z_DEFAULT_STRATEGY));
  if (portion.start == 0) {
    out.append(header);
  } else {
    Bytes window = portion.whole.first(portion.start)
                       .last(std::min<size_t>(portion.start, 1 << zlibWindowLog2));
    checkZlib(deflateSetDictionary(&zlib, window.data(), window.size()));
  }

  zlib.next_in = portion.bytes().data();
  zlib.avail_in = portion.bytes().size();
  zlib.avail_out = deflateBound(&zlib, zlib.avail_in) + flushSize;
  zlib.next_out = out.extend(zlib.avail_out);
  checkZlib(deflate(&zlib, portion.isLast() ? Z_FINISH : Z_SYNC_FLUSH));
  if (zlib.avail_out == 0)
    fail("zlib: the output is larger than its bound");
  out.truncate(out.size() - zlib.avail_out);
  if (portion.isLast())
    out.u32(llvm::byteswap(uint32_t(adler32_z(1, portion.whole.data(), portion.whole.size()))));
}

void decompress(Compression format, Bytes stream, std::span<uint8_t> out) {
  uLongf size = out.size();
  if (format == Compression::Zstd)
    size = checkZstd(ZSTD_decompress(out.data(), out.size(), stream.data(), stream.size()));
  else
    checkZlib(uncompress(out.data(), &size, stream.data(), stream.size()));
  if (size != out.size())
    fail("it holds " + Twine(size) + " bytes, but its header says " + Twine(out.size()));
}

} // namespace dsymkit
