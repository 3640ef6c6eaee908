// The files that this process has read, so that it neither trusts one that changed under it, nor
// writes over one. MappedFile adds its own. All of this is thread-safe.
//
// A mapped file shows another program's writes at once, and reading past its new end is a SIGBUS.
// So a crash is first blamed on a changed input, and then ends as an error that names that file.
#pragma once

#include "support/Bytes.h"

namespace dsymkit {

/// Records the state of a regular file, before it is read. It is found by `descriptor`, if that is
/// given. A SIGBUS in `mapping` is put down to it.
void watchInput(const std::string &path, int descriptor = -1, Bytes mapping = {});

/// Throws if a recorded file has changed, been replaced or gone. Otherwise the run is done with
/// those files, and they are not checked again.
void checkInputsUnchanged();

/// What to tell the user of a failure. If an input has changed, that is the cause of it.
std::string describeFailure(const std::exception &failure);

/// Throws if `output` is an input, under whatever name.
void refuseIfInput(const std::string &output);

} // namespace dsymkit
