#pragma once

#include "size/Report.h"

namespace dsymkit::sizes {

/// Gives each byte of a dSYM's Mach-O files, or of an ELF file's debug info and symbols, to a row.
Report measure(const std::string &path, GroupBy groupBy);

} // namespace dsymkit::sizes
