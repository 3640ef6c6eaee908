#include "core/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr StringLiteral optionPrefix = "dsymkit-";

bool applySplit(Settings &settings, StringRef value) {
  settings.splitCold = settings.splitExceptions = false;
  if (value == "none")
    return true;
  SmallVector<StringRef> kinds;
  value.split(kinds, ',');
  settings.splitCold = is_contained(kinds, "cold");
  settings.splitExceptions = is_contained(kinds, "eh");
  return all_of(kinds, [](StringRef kind) { return kind == "cold" || kind == "eh"; });
}

template <auto Field> bool applySwitch(Settings &settings, StringRef value) {
  const bool isOn = is_contained({"", "true", "on", "1"}, value);
  settings.*Field = isOn;
  return isOn || is_contained({"false", "off", "0"}, value);
}

template <unsigned Settings::*Field, unsigned Least>
bool applyNumber(Settings &settings, StringRef value) {
  return to_integer(value, settings.*Field, 10) && settings.*Field >= Least;
}

bool applyColdCount(Settings &settings, StringRef value) {
  return to_integer(value, settings.coldCount.emplace(), 10);
}

bool applyClusters(Settings &settings, StringRef value) {
  settings.clusterFile = value;
  return !value.empty();
}

constexpr Option options[] = {
    {"dsymkit-split", "'cold', 'eh', 'cold,eh' or 'none'", "The kinds of code to move", applySplit},
    {"dsymkit-index", "'true' or 'false'", "Write .debug_names on ELF",
     applySwitch<&Settings::index>},
    {"dsymkit-export", "'true' or 'false'", "Make the parts of a global function global on ELF",
     applySwitch<&Settings::exportParts>},
    {"dsymkit-min-instructions", "a whole number", "The size of the smallest part worth making",
     applyNumber<&Settings::minInstructions, 0>},
    {"dsymkit-unlikely-ratio", "a whole number from 2 up",
     "How many times rarer than its alternative an unlikely branch is",
     applyNumber<&Settings::unlikelyRatio, 2>},
    {"dsymkit-cold-count", "a whole number", "The highest profile count of a cold block",
     applyColdCount},
    {"dsymkit-clusters", "a file name", "A file of basic-block clusters", applyClusters},
};

StringRef shortName(StringRef name) {
  name = name.ltrim('-');
  name.consume_front(optionPrefix);
  return name;
}

} // namespace

ArrayRef<Option> allOptions() { return options; }

Error applyOption(Settings &settings, StringRef name, StringRef value) {
  const auto *option =
      find_if(options, [&](const Option &each) { return shortName(each.name) == shortName(name); });
  if (option == std::end(options)) {
    auto names = map_range(options, [](const Option &each) { return shortName(each.name); });
    return createStringError("unknown option '" + name + "'; the options are " + join(names, ", "));
  }
  if (!option->apply(settings, value))
    return createStringError("-" + option->name + " takes " + option->expects + ", not '" + value +
                             "'");
  return Error::success();
}

Expected<Settings> parseSettings(StringRef words) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> tokens;
  cl::TokenizeGNUCommandLine(words, saver, tokens);

  Settings settings;
  for (StringRef token : tokens) {
    auto [name, value] = token.split('=');
    if (Error error = applyOption(settings, name, value))
      return error;
  }
  return settings;
}

std::string printSettings(const Settings &settings) {
  std::string words;
  raw_string_ostream out(words);
  constexpr StringLiteral kinds[2][2] = {{"none", "eh"}, {"cold", "cold,eh"}};
  out << "split=" << kinds[settings.splitCold][settings.splitExceptions]
      << " index=" << toStringRef(settings.index)
      << " min-instructions=" << settings.minInstructions
      << " unlikely-ratio=" << settings.unlikelyRatio;
  if (settings.exportParts)
    out << " export=" << toStringRef(*settings.exportParts);
  if (settings.coldCount)
    out << " cold-count=" << *settings.coldCount;
  if (!settings.clusterFile.empty()) {
    out << " clusters=";
    sys::printArg(out, settings.clusterFile, /*Quote=*/true);
  }
  return words;
}

} // namespace dsymkit::plugin
