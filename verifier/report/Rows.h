// Sums up a binary's findings as its row in --crash-reports.
#pragma once

#include "input/Container.h"
#include "report/Report.h"

namespace dsymkit::verify {

/// `binary` is null if the file could not be read. The status counts findings that a baseline will
/// excuse, but not damage whose check is off.
Row makeRow(const Slice *binary, const ImageReport &image, const PerCheck<Severity> &severities);

} // namespace dsymkit::verify
