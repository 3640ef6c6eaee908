// The engine treats a linker's output differently from an object, and keeps less under
// --only-backtraces. policyFor() decides all of that, and each pass asks the question that it
// means.
#pragma once

#include "live/Backtraces.h"
#include "source/Source.h"

namespace dsymkit {

struct Policy {
  /// Types, variables, macros and all else that a backtrace does not need. See Backtraces.h.
  bool keepsData = true;
  /// Otherwise nothing is kept of a source unless one of its units has a live address.
  bool keepsUnitsWithoutCode = false;
  /// Types and variables that no live code reaches, which a debugger could show before.
  bool keepsWhatHasNoAddress = false;
  /// A dSYM holds its modules, where a linked file goes on pointing to them.
  bool keepsModuleIds = false;
  /// No code moves, so lists and line sequences keep their entries, and stay shared.
  bool hasFinalAddresses = false;
  /// The size of the output counts for more than time.
  bool favoursSize = false;
  /// gdb, GNU addr2line and valgrind take fewer forms than lldb.
  bool suitsGnuReaders = false;

  bool keepsAttribute(uint16_t tag, const AttributeSpec &spec) const {
    return keepsData || isBacktraceAttribute(tag, spec);
  }
  /// Whether such a DIE is written as a declaration, for its name alone.
  bool onlyDeclares(uint16_t tag) const { return !keepsData && isClassOrEnumTag(tag); }
};

inline Policy policyFor(const Source &source, const InputOptions &options) {
  Policy policy{.keepsData = !options.keepsOnlyBacktraces};
  if (source.isLinked) {
    policy.keepsUnitsWithoutCode = policy.keepsModuleIds = true;
    policy.hasFinalAddresses = policy.favoursSize = policy.suitsGnuReaders = true;
    policy.keepsWhatHasNoAddress = policy.keepsData;
  }
  return policy;
}

} // namespace dsymkit
