// A Swift module that was imported through its textual interface can be rebuilt from that text by
// any later compiler. So the dSYM keeps the interfaces that the SDK and the toolchain do not have.
#pragma once

#include "source/Source.h"

namespace dsymkit {

struct SwiftInterface {
  std::string moduleName;
  std::string path;
};

/// The interfaces to keep, of those that a loaded source's Swift units import.
std::vector<SwiftInterface> swiftInterfacesOf(const Source &source);

} // namespace dsymkit
