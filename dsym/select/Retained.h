// A debugger can ask a linked file for more than its live code refers to, and the answers must not
// change when the file is shrunk. These are the further nodes that marking keeps for that.
#pragma once

#include "select/Mark.h"

namespace dsymkit {

/// Among the nodes that are not yet live, those that owe nothing to discarded code and data: a type
/// that is only cast to, say, or a variable that was optimized out. Enumerations always count,
/// because no DIE records the use of a constant.
List<NodeIndex> findRetainedNodes(const Outline &outline);

/// A debugger completes a class's declaration by its name, so no reference leads to the definition,
/// and that may be in a unit whose own use of the class was discarded.
struct Completion {
  NodeIndex declaration;
  NodeRef definition;
};

/// For each unit, in the order of its nodes, the declarations of the names that have a definition
/// but no live one.
std::vector<List<Completion>> findCompletions(std::span<Outline> outlines, ForEach forEach);

} // namespace dsymkit
