// Whether debug info belongs to a binary: by UUID for Mach-O, by build id for ELF.
#pragma once

#include "input/Container.h"
#include "support/Findings.h"

#include <span>

namespace dsymkit::verify {

struct Binary {
  std::string path;
  std::vector<Slice> slices;
};

/// Checks that `slice`, of the file at `path`, has the id of one of the binary's slices, and the
/// checksum that its debug link asks for.
void checkBelongsTo(const Binary &binary, const std::string &path, const Slice &slice,
                    Findings &findings);

/// Checks that `slices` have debug info for each architecture of the binary.
void checkCoversArchs(const Binary &binary, std::span<const Slice> slices, Findings &findings);

} // namespace dsymkit::verify
