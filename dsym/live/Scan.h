// The scan steps over every DIE of a unit once, and makes its outline.
#pragma once

#include "live/Outline.h"

namespace dsymkit {

/// Where a DIE stands, which together with its tag decides what kind of node it is.
enum ParentKind : uint8_t { InUnsharedScope, InSharedScope, InClass };

/// All that the scan asks about an abbreviation, in half a cache line.
struct alignas(32) ScanRule {
  FixedValues leading;
  bool hasChildren;
  bool hasLocationList;
  Role role;
  std::array<NodeKind, 3> kindIn;
  uint8_t strideCount;
  const Stride *strides;
};

struct ScanRules {
  /// By the number of each of a source's abbreviations.
  std::vector<ScanRule> byNumber;
  /// For backtraces, the rules are made from these, which hide the references that are dropped.
  std::deque<Abbreviation> standIns;
};

ScanRules scanRulesFor(const DebugInfo &info, Policy policy);

/// If a DIE cannot be read, the unit ends before it, with a warning.
void scanUnit(const ScanRules &rules, const InputOptions &options, Outline &outline);

} // namespace dsymkit
