// The slow and plain way to tell types apart, as a second opinion on the linker's: describe every
// type by what its neighbours were described as, until that tells no more of them apart.

#include "Variants.h"

#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace llvm;
using namespace llvm::dwarf;
using namespace dsymkit::compare;

namespace {

bool isClassOrEnum(DWARFDie die) {
  return is_contained({DW_TAG_structure_type, DW_TAG_union_type, DW_TAG_enumeration_type},
                      kindOf(die));
}

bool isInFunction(DWARFDie die) {
  return die && (die.getTag() == DW_TAG_subprogram || isInFunction(die.getParent()));
}

/// The linker never shares these between units. A declaration shows its arguments only in its name.
bool isLocal(DWARFDie die) {
  if (any_of(std::array{"(anonymous ", "(lambda ", "(unnamed "},
             [&](StringRef mark) { return nameOf(die).contains(mark); }))
    return true;
  for (; die; die = die.getParent())
    if (die.getTag() == DW_TAG_subprogram ||
        (nameOf(die).empty() && is_contained({DW_TAG_namespace, DW_TAG_class_type}, die.getTag())))
      return true;
  return false;
}

std::string qualifiedName(DWARFDie die) {
  if (!die || isUnitType(die.getTag()))
    return "";
  std::string name;
  raw_string_ostream out(name);
  if (isClassOrEnum(die) && !nameOf(die).empty())
    dumpTypeUnqualifiedName(die, out); // with the arguments that a simple name lacks
  else
    out << nameOf(die);
  return qualifiedName(die.getParent()) + "::" + name;
}

std::vector<DWARFDie> typesOf(DWARFContext &context) {
  std::vector<DWARFDie> types;
  for (const auto &unit : context.compile_units())
    for (const DWARFDebugInfoEntry &entry : unit->dies())
      if (isType(entry.getTag()))
        types.emplace_back(unit.get(), &entry);
  return types;
}

bool isCounted(DWARFDie die) {
  return isClassOrEnum(die) && !nameOf(die).empty() && !isTypeDeclaration(die) &&
         !isInFunction(die);
}

class Colouring {
public:
  explicit Colouring(DWARFContext &context) : types(typesOf(context)) {
    for (size_t before = 0, now = recolour(); now != before; now = recolour())
      before = now;
  }
  size_t colourOf(DWARFDie die) const { return die ? colours.lookup(die.getOffset()) : 0; }

  std::vector<DWARFDie> types;

private:
  std::string describe(DWARFDie die) const {
    auto file = die.find(DW_AT_decl_file);
    std::string path =
        file ? file->getAsFile(DILineInfoSpecifier::FileLineInfoKind::RawValue).value_or("") : "";
    std::string text = (Twine(kindOf(die)) + nameOf(die) + valuesOf(die) + " " +
                        sys::path::filename(path) + ":" + Twine(die.getDeclLine()))
                           .str();
    // Outside C++, the linker keeps members apart that go by different typedefs.
    if (DWARFDie alias = die.getAttributeValueAsReferencedDie(DW_AT_type);
        alias && !isCPlusPlus(SourceLanguage(die.getLanguage().value_or(DW_LANG_C))))
      text += nameOf(alias);
    for (Attribute attribute : {DW_AT_type, DW_AT_containing_type})
      text += " " + utostr(colourOf(typeOf(die, attribute)));
    for (DWARFDie child : layoutOf(die))
      text += "(" + describe(child) + ")";
    for (DWARFDie child : die.children())
      if (child.find(DW_AT_declaration) && child.find(DW_AT_const_value))
        text += "(" + describe(child) + ")";
    return text;
  }

  std::string argumentsOf(DWARFDie type) const {
    std::string text;
    for (DWARFDie child : type.children())
      if (TagString(child.getTag()).contains("template_"))
        text += describe(child);
    return text;
  }

  /// Returns the number of colours.
  size_t recolour() {
    std::map<DWARFDie, std::string> texts;
    StringMap<std::map<std::string, DWARFDie>> definitions;
    for (DWARFDie type : types) {
      texts[type] = qualifiedName(type) + " " + describe(type) + " in " +
                    utostr(isLocal(type) ? type.getOffset() : colourOf(type.getParent()));
      if (isCounted(type))
        definitions[qualifiedName(type)].emplace(texts[type], type);
    }
    StringMap<size_t> numbers;
    DenseMap<uint64_t, size_t> next;
    for (auto &[type, text] : texts) {
      const auto &named = definitions[qualifiedName(type)];
      bool isCompleted =
          isTypeDeclaration(type) && !isLocal(type) && named.size() == 1 &&
          (!type.hasChildren() || argumentsOf(type) == argumentsOf(named.begin()->second));
      next[type.getOffset()] =
          numbers.try_emplace(isCompleted ? named.begin()->first : text, numbers.size() + 1)
              .first->second;
    }
    colours = std::move(next);
    return numbers.size();
  }

  DenseMap<uint64_t, size_t> colours;
};

} // namespace

StringMap<size_t> countDefinitions(DWARFContext &context) {
  StringMap<size_t> counts;
  for (DWARFDie type : typesOf(context))
    if (isCounted(type))
      ++counts[qualifiedName(type)];
  return counts;
}

StringMap<size_t> countVariants(DWARFContext &context) {
  Colouring colouring(context);
  StringMap<size_t> counts;
  std::set<size_t> seen;
  for (DWARFDie type : colouring.types)
    if (isCounted(type) && seen.insert(colouring.colourOf(type)).second)
      ++counts[qualifiedName(type)];
  return counts;
}
