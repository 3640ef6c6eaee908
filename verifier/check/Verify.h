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
  bool hasUnits = false;     // readable or not
  bool hasFunctions = false; // with code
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

/// A baseline tells these two apart, though they have one id.
constexpr std::string_view dsymEmptyMessage =
    "the dSYM has no debug info; its program was stripped, or its objects were gone";
constexpr std::string_view dsymMissingMessage = "the file has no debug info; check its dSYM";

/// Says what it means that an image has no units.
void reportNoUnits(const Image &image, Findings &findings);

} // namespace dsymkit::verify
