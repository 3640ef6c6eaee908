#pragma once

#include "input/Image.h"

namespace dsymkit::verify {

/// A line for each entry of `name`, which may be qualified, and for each link of its parent chain.
std::vector<std::string> explainName(const Image &image, const std::string &path,
                                     std::string_view name);

} // namespace dsymkit::verify
