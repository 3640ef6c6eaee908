// A program's .gnu_debuglink holds the CRC-32 of its whole debug file, and gdb rejects a file with
// another. Any linked file may serve as a debug file, and the program is not at hand. So a
// rewritten file ends in a tag and four bytes that give it the CRC that it had before.
#pragma once

#include "fs/FileChunks.h"

namespace dsymkit {

constexpr StringRef checksumTag = "dsymkit CRC:";
constexpr size_t checksumTrailerSize = checksumTag.size() + sizeof(uint32_t);

/// The CRC-32 of a file of `size` bytes that is zero but for `chunks`, which are in order.
uint32_t checksumOf(const Workers &workers, std::span<const FileChunk> chunks, uint64_t size);

/// What to append to such a file to give it the CRC of `input`: nothing, if it has that already. A
/// chunk that is a part of `input` is read only once.
Buffer checksumTrailer(const Workers &workers, std::span<const FileChunk> chunks, uint64_t size,
                       Bytes input);

} // namespace dsymkit
