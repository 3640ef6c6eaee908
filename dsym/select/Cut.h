#pragma once

#include "select/DieHasher.h"
#include "select/Outline.h"

namespace dsymkit {

/// Makes the unit's pieces from the live nodes of its outline. Each that has a key gets that key's
/// slot in `slots`. The outlines of all its source's units must have been marked.
void cutIntoPieces(Outline &outline, FileHashes &files, KeyTable &slots);

} // namespace dsymkit
