#pragma once

namespace dsymkit::verify {

/// The whole of dsymkit-verify. Returns its exit status.
int run(int argc, const char *const *argv);

} // namespace dsymkit::verify
