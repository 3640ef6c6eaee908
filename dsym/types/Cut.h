#pragma once

#include "live/Mark.h"
#include "types/DieHasher.h"

namespace dsymkit {

/// Makes the unit's pieces from the live nodes of its outline. Each that has a key gets that key's
/// slot in `slots`. The outlines of all its source's units must have been marked. Each
/// `shardSize` bytes of its DIEs are one task for `forEach`.
void cutIntoPieces(Outline &outline, uint64_t shardSize, FileHashes &files, KeyTable &slots,
                   ForEach forEach);

/// Sets the end of each scope among the unit's pieces, and the parent of each child of a scope.
void relinkScopes(const Outline &outline);

} // namespace dsymkit
