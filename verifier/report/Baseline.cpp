#include "report/Baseline.h"

#include "input/LlvmError.h"
#include "plumbing/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit::verify {
namespace {

using llvm::StringRef;

bool isNumber(StringRef word) {
  constexpr size_t shortestId = 16;
  return llvm::isDigit(word.front()) ||
         (word.size() >= shortestId && llvm::all_of(word, llvm::isHexDigit));
}

/// Drops each number, UUID and build id, and the folders of each path.
std::string withoutWhatMoves(StringRef message) {
  std::string text;
  while (!message.empty()) {
    StringRef word = message.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (word.empty())
      word = message.take_front();
    if (word == "/")
      text.resize(text.rfind(' ') + 1);
    else if (!isNumber(word))
      text += word;
    message = message.drop_front(word.size());
  }
  return text;
}

/// JSON has repaired the bytes that are not UTF-8, so both sides do.
std::string repaired(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string keyOfInput(StringRef path, StringRef member, StringRef arch) {
  return repaired(concat(llvm::sys::path::filename(path), "\n", member, "\n", arch, "\n"));
}

uint64_t fingerprint(StringRef input, StringRef id, StringRef name, StringRef message,
                     Figures figures = Figures::KeptForCoverage) {
  bool keepsFigures =
      figures == Figures::KeptForCoverage && id == StringRef(infoOf(Check::Coverage).id);
  std::string key = concat(input, id, "\n", repaired(name), "\n",
                           keepsFigures ? repaired(message) : withoutWhatMoves(repaired(message)));
  return llvm::xxh3_64bits(key);
}

/// LLVM's parser recurses without a limit, and a report is five levels deep.
void requireShallow(StringRef json) {
  constexpr int maxDepth = 64;
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\')
      ++i;
    else if (json[i] == '"')
      isInString = !isInString;
    else if (!isInString)
      depth += (json[i] == '[' || json[i] == '{') - (json[i] == ']' || json[i] == '}');
    if (depth > maxDepth)
      throw InputError("it is nested too deeply to be a report");
  }
}

llvm::json::Value parseFile(const std::string &path) {
  auto file = orThrow(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
  StringRef json = file->getBuffer();
  noteInput(path, json);
  json.consume_front("\xef\xbb\xbf");
  requireShallow(json);
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(json);
  if (!parsed)
    throw InputError("it is not JSON: ", llvm::toString(parsed.takeError()));
  return std::move(*parsed);
}

const llvm::json::Object &objectIn(const llvm::json::Value &value) {
  if (!value.getAsObject())
    throw InputError("it is not a report written with --format=json");
  return *value.getAsObject();
}

const llvm::json::Array &arrayIn(const llvm::json::Object &object, StringRef key) {
  if (!object.getArray(key))
    throw InputError("it is not a report written with --format=json: it has no '", key, "'");
  return *object.getArray(key);
}

StringRef textIn(const llvm::json::Object &object, StringRef key) {
  return object.getString(key).value_or("");
}

template <typename Key> bool takeOne(std::map<Key, uint64_t> &counts, const Key &key) {
  auto found = counts.find(key);
  if (found == counts.end() || found->second == 0)
    return false;
  --found->second;
  return true;
}

} // namespace

uint64_t fingerprintOf(const ImageReport &image, const Finding &finding, Figures figures) {
  return fingerprint(keyOfInput(image.path, image.member, image.arch), infoOf(finding.check).id,
                     finding.name, finding.message, figures);
}

Baseline::Baseline(const std::string &path, bool runHasOneFile) {
  llvm::json::Value document = parseFile(path);
  const llvm::json::Array &inputs = arrayIn(objectIn(document), "inputs");
  if (objectIn(document).getInteger("schemaVersion") != 1)
    throw InputError("its schemaVersion is not 1");
  std::vector<std::string> pairedPrograms;
  for (const llvm::json::Value &element : inputs) {
    const llvm::json::Object &input = objectIn(element);
    if (runHasOneFile && inputs.size() == 1)
      onlyPath = textIn(input, "path");
    std::string key =
        keyOfInput(textIn(input, "path"), textIn(input, "member"), textIn(input, "arch"));
    for (const llvm::json::Value &value : arrayIn(input, "findings")) {
      const llvm::json::Object &finding = objectIn(value);
      StringRef message = textIn(finding, "message");
      ++known[fingerprint(key, textIn(finding, "id"), textIn(finding, "name"), message)];
      // Version 0.1.0 wrote no `row`, and took the program of such a dSYM for one that has none.
      if (message == StringRef(dsymEmptyMessage) && !input.get("row"))
        pairedPrograms.push_back(key);
    }
    if (const llvm::json::Object *hidden = input.getObject("omitted"))
      for (const auto &[id, count] : *hidden)
        omitted[key + id.str()] += count.getAsUINT64().value_or(0);
  }
  for (const std::string &key : pairedPrograms)
    takeOne(known, fingerprint(key, infoOf(Check::NoDebugInfo).id, "", dsymMissingMessage));
}

void Baseline::filter(ImageReport &image, uint64_t limit) {
  std::string input = keyOfInput(onlyPath.value_or(image.path), image.member, image.arch);
  image.findings.filter(limit, [&](const Finding &finding) {
    std::string_view id = infoOf(finding.check).id;
    bool isKnown = takeOne(known, fingerprint(input, id, finding.name, finding.message)) ||
                   takeOne(omitted, concat(input, id));
    image.baselined[finding.check] += isKnown;
    return isKnown;
  });
}

} // namespace dsymkit::verify
