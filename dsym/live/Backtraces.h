// What --only-backtraces keeps: all that turns an address into frames. That is the functions, the
// calls inlined into them, the declarations that name those, and the scopes that qualify the names.
//
//     namespace shop                        namespace shop
//       class Cart                            class Cart (a declaration)
//         member total                          subprogram add (a declaration)
//         subprogram add (a declaration)
//     subprogram main                       subprogram main
//       variable cart                         inlined_subroutine of add
//       lexical_block
//         inlined_subroutine of add
//
// No type is left to share, so a class counts as a scope, like a namespace. The imports of
// dwz's partial units stay too, since gdb and elfutils seek an inlined function only through those.
#pragma once

#include "live/Languages.h"
#include "support/List.h"

namespace dsymkit {

inline bool isFrameTag(uint16_t tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_entry_point;
}
inline bool isQualifyingTag(uint16_t tag) {
  return isClassOrEnumTag(tag) || tag == DW_TAG_namespace || tag == DW_TAG_module;
}

/// Whether a DIE that is kept keeps this attribute.
bool isBacktraceAttribute(uint16_t tag, const AttributeSpec &spec);

struct BacktraceDie {
  InputOffset offset;
  /// How many of its ancestors in the subtree are kept.
  uint32_t depth;
};

/// Lists what is kept of a subtree, in order. A scope is kept only if a function is in it.
void listBacktraceDies(const Unit &unit, InputOffset subtree, List<BacktraceDie> &dies);

} // namespace dsymkit
