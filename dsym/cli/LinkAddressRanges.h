#pragma once

#include <string>

namespace dsymkit {

/// `dsymutil --update` encodes the units anew, but copies __debug_aranges with their old offsets.
/// This corrects its `result` for the file `original`, and returns whether that was needed.
bool correctAddressRanges(const std::string &original, const std::string &result);

} // namespace dsymkit
