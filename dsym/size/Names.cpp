#include "size/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

namespace dsymkit::sizes {
namespace {

/// A C++ name is unqualified, so its arguments are all that follows the first `<` of no operator.
StringRef withoutTemplateArguments(StringRef name) {
  if (!name.ends_with(">"))
    return name;
  StringRef rest = name;
  if (rest.consume_front("operator<")) {
    // In `operator<<int>`, the second `<` opens the arguments.
    if (rest.starts_with("<<") || rest.starts_with("< ") || rest.starts_with("<="))
      rest = rest.drop_front();
  }
  return name.take_front(name.find('<', name.size() - rest.size())).rtrim(' ');
}

/// Removes each bracketed list that follows a word. The name stays whole if one does not end.
std::string withoutLists(StringRef name, char open, char close) {
  std::string kept;
  unsigned depth = 0;
  char last = 0;
  for (char letter : name) {
    bool followsWord = llvm::isAlnum(last) || last == '_' || last == '}' || !llvm::isASCII(last);
    bool isGoMap = letter == '[' && StringRef(kept).ends_with("map") &&
                   (kept.size() == 3 || !llvm::isAlpha(kept[kept.size() - 4]));
    if (letter == open && (depth > 0 || (followsWord && !isGoMap) || (open == '<' && !last)))
      ++depth;
    else if (depth == 0)
      kept += letter;
    else if (letter == close && last != '-') // The `>` of `->` closes nothing.
      --depth;
    last = letter;
  }
  return depth == 0 ? kept : name.str();
}

/// Swift gives most types a plain name, but some generic ones only the mangled one. This finds
/// `Keeper` in `$s3Zoo6KeeperVySiGD`: a module, a struct, and its arguments between `y` and `G`.
StringRef withoutSwiftArguments(StringRef name) {
  StringRef rest = name;
  auto takeWord = [&] {
    size_t length = 0;
    if (rest.starts_with("0") || rest.consumeInteger(10, length) || length >= rest.size())
      return StringRef();
    return std::exchange(rest, rest.drop_front(length)).take_front(length);
  };
  if (!rest.consume_front("$s") || (!rest.consume_front("s") && takeWord().empty()))
    return name;
  StringRef type = takeWord();
  bool isGeneric = rest.starts_with("Vy") || rest.starts_with("Cy") || rest.starts_with("Oy");
  return !type.empty() && isGeneric && rest.ends_with("GD") ? type : name;
}

} // namespace

std::string withoutArguments(StringRef name, uint16_t language) {
  switch (language) {
  case llvm::dwarf::DW_LANG_Go:
    return withoutLists(withoutLists(name, '[', ']'), '<', '>');
  case llvm::dwarf::DW_LANG_Rust:
    // Of `<T as Trait>::{vtable}`, the colons would be left in front.
    return StringRef(withoutLists(name, '<', '>')).ltrim(':').str();
  case llvm::dwarf::DW_LANG_Swift:
    return withoutSwiftArguments(name).str();
  default:
    return withoutTemplateArguments(name).str();
  }
}

StringRef goPackageOf(StringRef name) {
  name = name.ltrim("*[]0123456789");
  name = name.take_front(name.find_first_of("([{< "));
  size_t slash = name.rfind('/');
  size_t dot = name.find('.', slash == StringRef::npos ? 0 : slash);
  return dot == StringRef::npos ? StringRef() : name.take_front(dot);
}

} // namespace dsymkit::sizes
