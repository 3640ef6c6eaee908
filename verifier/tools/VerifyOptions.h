#pragma once

#include "check/Verify.h"

#include <optional>
#include <string>
#include <vector>

namespace dsymkit::verify {

enum class Format : uint8_t { Text, Json, Sarif, JUnit };

struct VerifyOptions {
  std::vector<std::string> paths;
  std::vector<std::string> archs; // empty for all
  std::optional<std::string> binary;
  std::optional<std::string> explain;
  std::optional<std::string> baseline;
  Audience audience = Audience::Debugger;
  Settings settings;
  std::string output;
  Format format = Format::Text;
  PerCheck<Severity> severities;
  uint64_t maxErrors = 0;
  unsigned threads = 0;
  /// What --help, --version or --list-checks asks for, in place of a run.
  std::string information;
};

/// Throws std::logic_error for a command line that makes no sense.
VerifyOptions parseVerifyOptions(int argc, const char *const *argv);

} // namespace dsymkit::verify
