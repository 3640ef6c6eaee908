#pragma once

#include "contents/Contents.h"
#include "index/Table.h"

namespace dsymkit::verify {

/// How much was checked.
struct Totals {
  uint64_t indexes = 0;
  uint64_t units = 0;
  uint64_t dies = 0;
  uint64_t names = 0;
  uint64_t entries = 0;
  uint64_t parents = 0;
  Coverage coverage = {};
};

struct Settings {
  Depth depth = Depth::Everything;
  ReleasePolicy policy;
};

/// Every table of the image, with the faults that show without reading a DIE.
std::vector<Table> decodeTables(const Image &image, Findings &findings);

/// Runs every check on one image. `paths` are as for DebugInfo.
Totals verifyImage(const Image &image, std::span<const std::string> paths, const Settings &settings,
                   Findings &findings);

} // namespace dsymkit::verify
