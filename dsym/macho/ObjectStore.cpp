#include "macho/ObjectStore.h"

#include "llvm/Object/Archive.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <map>

namespace dsymkit {
namespace {

/// Runs its work once. Later callers get the same error, if there was one.
class Once {
public:
  template <typename Work> void operator()(Work work) {
    std::call_once(flag, [&] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
    });
    if (failure)
      std::rethrow_exception(failure);
  }

private:
  std::once_flag flag;
  std::exception_ptr failure;
};

/// A thin archive holds only the paths of its members.
struct Member {
  Bytes bytes;
  std::string path;
};

using MemberReader = llvm::function_ref<Bytes(const Member &)>;

/// The members of an archive that a name and a time leave to choose from.
class Candidates {
public:
  void add(const Member &member) { members.push_back(member); }

  const Member &choose(std::span<const MapSymbol> symbols, MemberReader read) {
    if (members.size() == 1)
      return members[0];
    indexed([&] { indexSymbols(read); });
    std::map<size_t, size_t> votes;
    for (const MapSymbol &symbol : symbols)
      if (auto found = definers.find(symbol.name); found != definers.end())
        votes[found->second.member] += found->second.isAlone;
    auto best = llvm::max_element(votes, llvm::less_second());
    if (!symbols.empty() && (best == votes.end() || best->second == 0) && !areIdentical)
      throw ErrorWithId(
          WarningId::UnreadableObject,
          Twine(members.size()) +
              " archive members have this name, and no symbol tells which one was linked");
    return members[best == votes.end() ? 0 : best->first];
  }

private:
  struct Definer {
    size_t member;
    bool isAlone;
  };

  void indexSymbols(MemberReader read) {
    for (size_t member = 0; member < members.size(); ++member) {
      areIdentical &= asText(read(members[member])) == asText(read(members[0]));
      MachOFile object(read(members[member]));
      for (uint32_t index = 0; index < object.symbolCount(); ++index) {
        if (Symbol symbol = object.symbol(index); isInSection(symbol) || isCommon(symbol)) {
          Definer &definer =
              definers.try_emplace(object.nameOf(symbol), Definer{member, true}).first->second;
          definer.isAlone &= definer.member == member;
        }
      }
    }
  }

  std::vector<Member> members;
  Once indexed;
  llvm::DenseMap<StringRef, Definer> definers;
  bool areIdentical = true;
};

Bytes chooseSlice(Bytes file, Architecture wanted) {
  std::vector<Slice> slices = universalSlices(file);
  std::optional<Bytes> sameFamily;
  for (auto [architecture, bytes] : slices) {
    if (architecture.cpuType != wanted.cpuType)
      continue;
    if (((architecture.cpuSubtype ^ wanted.cpuSubtype) & ~macho::CPU_SUBTYPE_MASK) == 0)
      return bytes;
    sameFamily = sameFamily.value_or(bytes);
  }
  if (!slices.empty() && !sameFamily)
    fail("no slice for " + wanted.name());
  return sameFamily.value_or(file);
}

} // namespace

struct ObjectStore::File {
  Once opened, indexed;
  std::optional<MappedFile> mapping;
  Bytes slice;
  /// By name and time. Each member is under time 0 too, which stands for any time.
  std::map<std::pair<StringRef, uint64_t>, Candidates> members;

  void indexArchive(StringRef path) {
    auto archive = unwrap(llvm::object::Archive::create({asText(slice), path}));
    llvm::Error error = llvm::Error::success();
    std::vector<llvm::object::Archive::Child> children;
    for (const auto &child : archive->children(error))
      children.push_back(child);
    check(std::move(error));
    for (const auto &child : children) {
      StringRef name = unwrap(child.getName());
      uint64_t time = llvm::sys::toTimeT(unwrap(child.getLastModified()));
      Member member = archive->isThin() ? Member{{}, unwrap(child.getFullName())}
                                        : Member{asBytes(unwrap(child.getBuffer())), {}};
      add(name, time, member);
      // A linker may name a thin archive's member without its folder.
      if (StringRef leaf = llvm::sys::path::filename(name); archive->isThin() && leaf != name)
        add(leaf, time, member);
    }
    mapping->release(slice);
  }

  void add(StringRef name, uint64_t time, const Member &member) {
    members[{name, 0}].add(member);
    if (time != 0)
      members[{name, time}].add(member);
  }

  Candidates &findMembers(StringRef path, StringRef name, uint64_t time) {
    indexed([&] { indexArchive(path); });
    auto found = members.find({name, time});
    if (found == members.end())
      fail(members.contains({name, 0}) ? "the archive member's timestamp is not the debug map's"
                                       : "no such archive member");
    return found->second;
  }
};

ObjectStore::ObjectStore(Architecture architecture, bool checksTimestamps)
    : architecture(architecture), checksTimestamps(checksTimestamps) {}

ObjectStore::~ObjectStore() = default;

ObjectStore::File &ObjectStore::open(StringRef path) {
  std::unique_lock lock(mutex);
  std::unique_ptr<File> &slot = files[path];
  if (!slot)
    slot = std::make_unique<File>();
  File &file = *slot;
  lock.unlock();
  file.opened(
      [&] { file.slice = chooseSlice(file.mapping.emplace(path.str()).bytes(), architecture); });
  return file;
}

ObjectBytes ObjectStore::find(const MapEntry &entry, std::span<const MapSymbol> symbols,
                              Warnings &warnings) {
  StringRef path = entry.path;
  uint64_t time = checksTimestamps ? entry.timestamp : 0;
  // In `archive(member)`, either name may hold parentheses of its own.
  size_t split = path.ends_with(")") ? path.rfind('(') : StringRef::npos;
  for (; split != StringRef::npos; split = path.take_front(split).rfind('(')) {
    if (!llvm::sys::fs::is_regular_file(path.take_front(split)))
      continue;
    StringRef archivePath = path.take_front(split);
    File &archive = open(archivePath);
    auto read = [&](const Member &member) {
      if (member.path.empty())
        return member.bytes;
      return withContext(member.path, [&] { return open(member.path).slice; });
    };
    const Member &member =
        archive.findMembers(archivePath, path.slice(split + 1, path.size() - 1), time)
            .choose(symbols, read);
    if (member.path.empty())
      return {&*archive.mapping, member.bytes};
    return withContext(member.path, [&] { return findFile(member.path, time, warnings); });
  }
  return findFile(path, time, warnings);
}

ObjectBytes ObjectStore::findFile(StringRef path, uint64_t time, Warnings &warnings) {
  File &file = open(path);
  if (time != 0 && time != file.mapping->modificationTime())
    warnings.emplace_back(WarningId::StaleObject,
                          describeStaleTime(file.mapping->modificationTime(), time));
  return {&*file.mapping, file.slice};
}

std::string describeStaleTime(uint64_t actual, uint64_t expected) {
  auto format = [](uint64_t seconds) {
    return llvm::formatv("{0:%Y-%m-%d %H:%M:%S}", llvm::sys::toTimePoint(uint32_t(seconds))).str();
  };
  return "timestamp mismatch between object file (" + format(actual) + ") and debug map (" +
         format(expected) + ")";
}

} // namespace dsymkit
