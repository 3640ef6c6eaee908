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

/// Throws if the bytes of a recorded file have changed. A file that was removed, or that another
/// was renamed over, is still whole where the run reads it. Unless this throws, the run is done
/// with those files, and they are not checked again.
void checkInputsUnchanged();

/// Ends the checks of the files recorded so far. They still may not be written over.
void stopCheckingInputs();

/// Likewise, but they may be written over too.
void forgetInputs();

/// Takes back the last watchInput() of a file as a reason not to write over it.
void allowReplacing(const std::string &path);

/// For an input that is about to be rewritten in place. Throws unless `path` still leads to the
/// bytes that were read, since whatever is there now would be lost.
void checkStillThere(const std::string &path);

/// What to tell the user of a failure. If an input has changed, that is the cause of it.
std::string describeFailure(const std::exception &failure);

/// Throws if a rename to `output` would take an input's place. Another hard link to the input is a
/// place of its own.
void refuseIfInput(const std::string &output);

/// Throws if a write into the file `output` would change an input, under whatever name.
void refuseIfLinkedToInput(const std::string &output);

} // namespace dsymkit
