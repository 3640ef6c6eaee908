#pragma once

#include "tools/VerifyOptions.h"

namespace dsymkit::verify {

/// Does what `options` ask, and returns the exit status. An input that cannot be read is reported
/// and the others go on. Throws if the run as a whole cannot.
int verifyFiles(const VerifyOptions &options);

void printError(std::string_view message);
std::string describeFailure(const std::exception &error);

} // namespace dsymkit::verify
