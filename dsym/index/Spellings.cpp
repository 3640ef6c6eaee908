#include "index/Spellings.h"

#include "llvm/ADT/Twine.h"

namespace dsymkit {

using llvm::StringRef;

StringRef withoutTemplateArguments(StringRef name) {
  if (!name.ends_with(">") || name.ends_with("<=>"))
    return {};
  int surplus = 0;
  for (char c : name)
    surplus += (c == '<') - (c == '>');
  // Angles that no `>` closes, and those of `<=>`, belong to an operator's name.
  size_t inOperator = std::max(surplus, 0) + (name.contains('=') ? name.count("<=>") : 0);
  size_t cut = name.find('<');
  for (; inOperator > 0 && cut != StringRef::npos; --inOperator)
    cut = name.find('<', cut + 1);
  return cut == StringRef::npos ? StringRef() : name.take_front(cut);
}

std::optional<ObjCMethodName> splitObjCMethodName(StringRef name) {
  if (!(name.starts_with("-[") || name.starts_with("+[")) || !name.ends_with("]"))
    return std::nullopt;
  auto [owner, selector] = name.drop_front(2).drop_back().split(' ');
  if (selector.empty())
    return std::nullopt;
  ObjCMethodName parts{selector, owner, {}, {}};
  if (owner.ends_with(")") && owner.contains('(')) {
    parts.bareClass = owner.split('(').first;
    // No space: that is how dsymutil spells it, and the only spelling llvm-dwarfdump accepts.
    parts.methodWithoutCategory = (name.take_front(2) + parts.bareClass + selector + "]").str();
  }
  return parts;
}

} // namespace dsymkit
