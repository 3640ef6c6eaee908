#include "check/NameMatch.h"

#include "support/Text.h"

#include <optional>

namespace dsymkit::verify {
namespace {

struct ObjCMethod {
  std::string_view opening; // "-[" or "+["
  std::string_view className;
  std::string_view classAndCategory;
  std::string_view selector;
};

std::optional<ObjCMethod> parseObjCMethod(std::string_view name) {
  size_t space = name.find(' ');
  if (!(name.starts_with("-[") || name.starts_with("+[")) || !name.ends_with(']') ||
      space == std::string_view::npos)
    return std::nullopt;
  std::string_view receiver = name.substr(2, space - 2);
  return ObjCMethod{name.substr(0, 2), receiver.substr(0, receiver.find('(')), receiver,
                    name.substr(space + 1, name.size() - space - 2)};
}

} // namespace

// Producers disagree on which '<' opens the arguments of a name such as `operator<<<A<B>>`, and
// an extra name does no harm, so a cut at any of them passes.
bool isTemplateStem(std::string_view candidate, std::string_view name) {
  return !candidate.empty() && name.ends_with('>') && name.starts_with(candidate) &&
         name.substr(candidate.size()).starts_with('<');
}

bool isObjCMethodAlias(std::string_view candidate, std::string_view method) {
  std::optional<ObjCMethod> parts = parseObjCMethod(method);
  if (!parts)
    return false;
  auto withoutCategory = [&](std::string_view separator) {
    return concat(parts->opening, parts->className, separator, parts->selector, "]");
  };
  // dsymutil leaves the space out.
  return candidate == parts->selector || candidate == withoutCategory(" ") ||
         candidate == withoutCategory("");
}

std::string_view objCClassOf(std::string_view name) {
  return parseObjCMethod(name).value_or(ObjCMethod()).className;
}

bool isObjCClassOf(std::string_view candidate, std::string_view method) {
  std::optional<ObjCMethod> parts = parseObjCMethod(method);
  return parts && (candidate == parts->className || candidate == parts->classAndCategory);
}

} // namespace dsymkit::verify
