// The two versions of the format say the same things:
//
//   v1
//   m lib/a.cc          the next function's source file (optional)
//   f name alias        !name/alias M=lib/a.cc
//   c 0 2               !!0 2
//   c 1                 !!1

#include "core/ClusterFile.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

SmallVector<StringRef> wordsOf(StringRef line) {
  SmallVector<StringRef> words;
  SplitString(line, words);
  return words;
}

StringRef withoutComment(StringRef text) { return text.split('#').first.trim(); }

/// Editors and web pages leave these where a space was meant. None is part of a symbol's name.
constexpr StringLiteral unusualSpaces[] = {
    "\u00A0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
    "\u2008", "\u2009", "\u200A", "\u200B", "\u202F", "\u205F", "\u2060", "\u3000", "\uFEFF"};

std::string replaced(StringRef text, StringRef from, StringRef to) {
  return join(split(text, from), to);
}

std::string withPlainSpaces(std::string text) {
  for (StringRef space : unusualSpaces)
    text = replaced(text, space, " ");
  return text;
}

std::string keyOf(StringRef function, StringRef sourceFile) {
  return (function + "\n" + sys::path::remove_leading_dotslash(sourceFile)).str();
}

Expected<std::vector<unsigned>> parseBlockIds(ArrayRef<StringRef> words) {
  std::vector<unsigned> ids;
  for (StringRef word : words) {
    if (!to_integer(word, ids.emplace_back(), 10))
      return createStringError("'" + word + "' is not a block ID");
  }
  if (ids.empty())
    return createStringError("the cluster has no blocks");
  return ids;
}

} // namespace

class ClusterFile::Parser {
public:
  Error parseLine(StringRef line) {
    if (std::exchange(atFirstLine, false) && line.starts_with("v")) {
      line = withoutComment(line);
      isVersion1 = line == "v1";
      if (!isVersion1 && line != "v0")
        return createStringError("unknown version '" + line + "'; expected 'v0' or 'v1'");
      return Error::success();
    }
    return isVersion1 ? parseVersion1(line) : parseVersion0(line);
  }

  ClusterFile finish() {
    for (const auto &[key, index] : fallbackKeys)
      file.indexByKey.try_emplace(key, index);
    return std::move(file);
  }

private:
  Error parseVersion0(StringRef line) {
    if (line.consume_front("!!"))
      return addCluster(wordsOf(withoutComment(line)));
    if (!line.consume_front("!"))
      return createStringError(
          "expected UTF-8 text with '!function' or '!!blocks', or 'v1' on the first line");
    const StringRef aliases = getToken(withoutComment(line)).first;
    const StringRef rest = line.ltrim().drop_front(aliases.size()).trim();
    sourceFile = rest.starts_with("M=") ? rest.drop_front(2) : "";
    if (!rest.starts_with("M=") && !withoutComment(rest).empty())
      return createStringError("expected 'M=file' after the function, not '" + rest + "'");
    SmallVector<StringRef> names;
    SplitString(aliases, names, "/");
    return addFunction(names);
  }

  Error parseVersion1(StringRef line) {
    auto [kind, rest] = getToken(line);
    if (kind == "f")
      return addFunction(wordsOf(withoutComment(rest)));
    if (kind == "c")
      return addCluster(wordsOf(withoutComment(rest)));
    if (kind == "m") {
      sourceFile = rest.trim();
      return sourceFile.empty() ? createStringError("'m' needs a file name") : Error::success();
    }
    if (kind == "g" || kind == "h") // Edge counts and block hashes ask for no layout.
      return Error::success();
    if (kind == "p" || kind == "t" || kind == "i")
      return createStringError("cloning and prefetching ('" + kind +
                               "') need clang's own -fbasic-block-sections=list=");
    return createStringError("expected 'm', 'f' or 'c', not '" + kind + "'");
  }

  Error addFunction(ArrayRef<StringRef> names) {
    if (names.empty())
      return createStringError("the function has no name");
    const size_t index = file.functions.size();
    for (StringRef name : names) {
      if (!json::isUTF8(name))
        return createStringError("the function's name is not UTF-8 text");
      if (file.indexByKey.try_emplace(keyOf(name, sourceFile), index).first->second != index)
        return createStringError("function '" + name + "' is listed twice");
      // A `#` may be part of the path, as it is for clang, or start a comment after it.
      if (sourceFile.contains('#')) {
        fallbackKeys.emplace_back(keyOf(name, sourceFile.split(" #").first.trim()), index);
        if (!sourceFile.starts_with('#'))
          fallbackKeys.emplace_back(keyOf(name, withoutComment(sourceFile)), index);
      }
      // ThinLTO adds this suffix at the link, after the compile has looked the function up.
      if (const size_t suffix = name.find(".llvm."); suffix != StringRef::npos)
        fallbackKeys.emplace_back(keyOf(name.take_front(suffix), sourceFile), index);
    }
    file.functions.emplace_back();
    sourceFile = {};
    listedBlocks = {};
    return Error::success();
  }

  Error addCluster(ArrayRef<StringRef> words) {
    if (file.functions.empty())
      return createStringError("the cluster comes before any function");
    auto ids = parseBlockIds(words);
    if (!ids)
      return ids.takeError();
    for (unsigned id : *ids) {
      if (!listedBlocks.insert(id).second)
        return createStringError("block " + Twine(id) + " is listed twice");
    }
    file.functions.back().push_back(std::move(*ids));
    return Error::success();
  }

  ClusterFile file;
  std::vector<std::pair<std::string, size_t>> fallbackKeys;
  bool atFirstLine = true;
  bool isVersion1 = false;
  StringRef sourceFile;
  DenseSet<uint64_t> listedBlocks; // Wider than an ID, as DenseSet reserves its highest values.
};

Expected<ClusterFile> ClusterFile::parse(StringRef text, StringRef fileName) {
  const std::string plain = withPlainSpaces(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"));
  Parser parser;
  size_t lineNumber = 0;
  for (StringRef line : split(plain, '\n')) {
    ++lineNumber;
    line = line.trim();
    if (line.empty() || line.starts_with("@") || line.starts_with("#"))
      continue;
    if (Error error = parser.parseLine(line))
      return createStringError(fileName + ":" + Twine(lineNumber) + ": " +
                               toString(std::move(error)));
  }
  return parser.finish();
}

const Clusters *ClusterFile::find(StringRef function, StringRef sourceFile) const {
  auto found = indexByKey.find(keyOf(function, withPlainSpaces(sourceFile.str())));
  if (found == indexByKey.end())
    found = indexByKey.find(keyOf(function, ""));
  if (found == indexByKey.end() || functions[found->second].empty())
    return nullptr;
  return &functions[found->second];
}

std::string encodeClusters(const Clusters &clusters) {
  std::string encoded;
  raw_string_ostream out(encoded);
  interleave(clusters, out, [&](const auto &ids) { interleave(ids, out, " "); }, ";");
  return encoded;
}

Expected<Clusters> decodeClusters(StringRef encoded) {
  Clusters clusters;
  for (StringRef cluster : split(encoded, ';')) {
    if (Error error = parseBlockIds(wordsOf(cluster)).moveInto(clusters.emplace_back()))
      return error;
  }
  return clusters;
}

} // namespace dsymkit::plugin
