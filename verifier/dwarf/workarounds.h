// libdwarf 2.1 refuses two kinds of unit that clang writes. It is given mended copies of them.
#pragma once

#include "dwarf/unit_source.h"

namespace dsymkit::verify {

/// `sources` are the units of one section, and share one abbreviation section.
void mendForLibdwarf(std::vector<UnitSource> &sources, ByteOrder order);

} // namespace dsymkit::verify
