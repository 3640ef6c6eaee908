// How each language spells the arguments of a template or generic in DW_AT_name.
#pragma once

#include "support/Error.h"

namespace dsymkit::sizes {

/// `vector` for `vector<int>`, `&Vec` for Rust's `&Vec<u8>`, `main.Map` for Go's `main.Map[int]`.
std::string withoutArguments(StringRef name, uint16_t language);

/// `net/http` for `net/http.(*Server).Serve`. Empty for a name that belongs to no package.
StringRef goPackageOf(StringRef name);

} // namespace dsymkit::sizes
