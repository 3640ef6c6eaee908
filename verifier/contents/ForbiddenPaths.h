// Finds the build paths that --forbid-path names.
#pragma once

#include "input/Image.h"
#include "support/Findings.h"

#include <span>

namespace dsymkit::verify {

/// Collects the strings that hold a forbidden path. Use it from one thread.
class PathFinder {
public:
  explicit PathFinder(std::span<const std::string> prefixes) : prefixes(prefixes) {}

  void checkString(std::string_view text, Place place) {
    for (const std::string &prefix : prefixes)
      if (holds(text, prefix))
        return leaks.push_back({std::string(text), place, &prefix});
  }

  /// Checks all that an image holds besides its DIEs and line tables. A string that nothing uses
  /// is still shipped.
  void checkImage(const Image &image);

  /// Checks a file of a dSYM bundle, of whatever format.
  void checkResource(std::string_view bytes);

  /// Reports each string once, in the order of the finders.
  static void report(std::span<const PathFinder> finders, Findings &findings);

private:
  struct Leak {
    std::string text;
    Place place;
    const std::string *prefix;
    std::string_view part = {}; // where the string is, if `place` cannot say
  };

  void checkSection(std::string_view strings, std::string_view sectionName);
  void checkBytes(std::string_view bytes, std::string_view part);
  static bool holds(std::string_view text, std::string_view prefix);

  std::span<const std::string> prefixes;
  std::vector<Leak> leaks;
};

} // namespace dsymkit::verify
