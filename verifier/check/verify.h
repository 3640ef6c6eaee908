#pragma once

#include "index/table.h"
#include "input/image.h"

namespace dsymkit::verify {

/// How much was checked.
struct Totals {
  uint64_t indexes = 0;
  uint64_t units = 0;
  uint64_t dies = 0;
  uint64_t names = 0;
  uint64_t entries = 0;
  uint64_t parents = 0;
};

/// Every table of the image, with the faults that show without reading a DIE.
std::vector<Table> decodeTables(const Image &image, Findings &findings);

/// Runs every check on one image of the file at `path`. Throws InputError if its DIEs are corrupt.
Totals verifyImage(const Image &image, const std::string &path, Findings &findings);

} // namespace dsymkit::verify
