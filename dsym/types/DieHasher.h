// The one way to hash DIEs. It spells their tags and values out as bytes that do not depend on the
// unit: strings in full, and files by name. What a reference contributes is up to the caller.
#pragma once

#include "dwarf/Unit.h"
#include "support/KeyMap.h"
#include "support/List.h"

#include <map>
#include <mutex>

namespace dsymkit {

/// For each line table of a source, a hash of each file's name. Thread-safe.
class FileHashes {
public:
  /// The last one stands for any number that is out of range.
  std::span<const uint64_t> of(const Unit &unit);

private:
  std::mutex mutex;
  std::map<std::optional<uint64_t>, std::vector<uint64_t>> tables;
};

class DieHasher {
public:
  /// Attributes of the first DIE that can be left out.
  enum Ignored : uint8_t { Name = 1, LinkageName = 2, File = 4, Line = 8 };

  explicit DieHasher(FileHashes &files) : files(files) {}

  /// Starts a new hash.
  void clear() {
    bytes.clear();
    dies.clear();
    references.clear();
    isUnitLocal = false;
  }
  /// Adds a DIE, and if it `descends` those below it. Calls must go in DIE order.
  InputOffset addDies(const Unit &unit, InputOffset offset, bool descends, unsigned ignored = 0);
  void addValue(const Unit &unit, const Value &value);
  /// If `die` is one of those added so far, adds which one, and returns true.
  bool addIfInternal(InputOffset die);
  /// Makes the hash one that no other DIE has.
  void addIdentity(const Unit &unit, InputOffset die) {
    bytes.write(reinterpret_cast<uintptr_t>(&unit));
    bytes.write(die);
  }
  uint64_t hashOfFile(const Unit &unit, uint64_t number);
  Key key() const { return Key::of(bytes.bytes()); }

  Buffer bytes;
  /// The targets of the references that were passed over, for a caller that has no outline.
  List<InputOffset> references;
  /// One of the values is an address or an offset, which means nothing in another unit.
  bool isUnitLocal = false;

private:
  void spellValue(const Unit &unit, const Value &value);

  FileHashes &files;
  const Unit *lastUnit = nullptr;
  std::span<const uint64_t> lastFiles;
  List<InputOffset> dies;
};

} // namespace dsymkit
