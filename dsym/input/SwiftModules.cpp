#include "input/SwiftModules.h"

#include "macho/ObjectStore.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

using llvm::BitstreamCursor;
using llvm::BitstreamEntry;

// A module is a bitstream of nested blocks: the module, in it the control block, and in that the
// options that it was built with.
constexpr StringRef moduleMagic = "\xE2\x9C\xA8\x0E";
constexpr unsigned moduleBlock = 8, controlBlock = 9, optionsBlock = 16;
constexpr unsigned versionRecord = 1, builtFromInterfaceRecord = 11;

/// Calls `visit(code, operands)` for the records of the current block, up to the block `wanted`
/// inside it, which it enters. Returns false if the current block ends first.
template <typename Visit>
bool readUpTo(std::optional<unsigned> wanted, BitstreamCursor &cursor, Visit visit) {
  while (true) {
    BitstreamEntry entry = unwrap(cursor.advance());
    if (entry.Kind == BitstreamEntry::Error)
      fail("it is cut off");
    if (entry.Kind == BitstreamEntry::EndBlock)
      return false;
    if (entry.Kind == BitstreamEntry::Record) {
      llvm::SmallVector<uint64_t> operands;
      StringRef blob;
      unsigned code = unwrap(cursor.readRecord(entry.ID, operands, &blob));
      visit(code, operands);
    } else if (entry.ID == wanted) {
      check(cursor.EnterSubBlock(entry.ID));
      return true;
    } else {
      check(cursor.SkipBlock());
    }
  }
}

/// Such a module is nearly always the SDK's, and a debugger can build it again.
bool isBuiltFromInterface(StringRef module) {
  if (!module.consume_front(moduleMagic))
    fail("it does not start as a Swift module does");
  BitstreamCursor cursor(module);
  auto ignore = [](unsigned, llvm::ArrayRef<uint64_t>) {};
  auto checkVersion = [](unsigned code, llvm::ArrayRef<uint64_t> operands) {
    if (code == versionRecord && (operands.empty() || operands.front() != 0))
      fail("its format has an unknown version");
  };
  if (!readUpTo(moduleBlock, cursor, ignore) || !readUpTo(controlBlock, cursor, ignore) ||
      !readUpTo(optionsBlock, cursor, checkVersion))
    fail("it records no options");
  bool found = false;
  readUpTo(std::nullopt, cursor, [&](unsigned code, llvm::ArrayRef<uint64_t>) {
    found |= code == builtFromInterfaceRecord;
  });
  return found;
}

/// Calls `visit` for the blob of each record, in blocks of any depth.
void forEachBlob(StringRef module, llvm::function_ref<void(StringRef)> visit) {
  if (!module.consume_front(moduleMagic))
    fail("it does not start as a Swift module does");
  BitstreamCursor cursor(module);
  llvm::SmallVector<uint64_t> operands;
  for (size_t depth = 0; depth > 0 || !cursor.AtEndOfStream();) {
    BitstreamEntry entry = unwrap(cursor.advance());
    if (entry.Kind == BitstreamEntry::Error)
      fail("it is cut off");
    if (entry.Kind == BitstreamEntry::Record) {
      StringRef blob;
      operands.clear();
      unwrap(cursor.readRecord(entry.ID, operands, &blob));
      visit(blob);
    } else if (entry.Kind == BitstreamEntry::EndBlock) {
      --depth;
    } else {
      check(cursor.EnterSubBlock(entry.ID));
      ++depth;
    }
  }
}

/// A module is full of offsets, so each text must keep its length. Slashes make up the difference:
/// `/Users/ci/a.h` becomes `/src//////a.h`, which is the same file as `/src/a.h`.
std::string paddedLike(StringRef original, std::string mapped) {
  size_t slash = mapped.rfind('/');
  bool endsInOldName = llvm::sys::path::filename(original) == llvm::sys::path::filename(mapped);
  bool hasInnerSlash = slash != std::string::npos && slash > 0;
  if (mapped.size() > original.size() || (endsInOldName && !hasInnerSlash))
    fail("--prefix-map cannot rewrite '" + original +
         "' in it, since that needs a folder's name that is no longer than the old one");
  return mapped.insert(endsInOldName ? slash : mapped.size(), original.size() - mapped.size(), '/');
}

/// A module that was built with -g records its search paths and clang's flags.
std::optional<std::string> withMappedPaths(StringRef module, const PrefixMap &prefixMap) {
  if (prefixMap.empty())
    return std::nullopt;
  std::optional<std::string> copy;
  forEachBlob(module, [&](StringRef blob) {
    for (StringRef text : llvm::split(blob, '\0')) {
      if (std::optional<std::string> mapped = prefixMap.mapText(text)) {
        if (!copy)
          copy = module.str();
        copy->replace(text.data() - module.data(), text.size(), paddedLike(text, *mapped));
      }
    }
  });
  return copy;
}

bool isWanted(const MappedFile &file, const MapEntry &entry, const InputOptions &options,
              Diagnostics &diagnostics) {
  try {
    if (!options.includesModulesFromInterfaces && isBuiltFromInterface(asText(file.bytes())))
      return false;
  } catch (const Error &error) {
    diagnostics.warning(Warning(WarningId::SwiftModule,
                                Twine("cannot tell whether this Swift module was built from an "
                                      "interface: ") +
                                    error.what())
                            .about(entry.path));
  }
  if (options.checksSwiftModuleTimestamps && entry.timestamp != 0 &&
      entry.timestamp != file.modificationTime())
    fail(describeStaleTime(file.modificationTime(), entry.timestamp));
  return true;
}

} // namespace

SwiftModules::SwiftModules(const DebugMap &map, const InputOptions &options,
                           Diagnostics &diagnostics) {
  if (options.keepsOnlyBacktraces)
    return;
  llvm::StringSet<> seen;
  for (const MapEntry &entry : map.entries) {
    if (entry.type != macho::N_AST || !seen.insert(entry.path).second)
      continue;
    try {
      MappedFile file(entry.path);
      if (!isWanted(file, entry, options, diagnostics))
        continue;
      auto remapped = withMappedPaths(asText(file.bytes()), options.prefixMap);
      // Swift's reader takes the next module to start where this one ends, so there is no padding.
      uint64_t offset = std::exchange(totalSize, totalSize + file.bytes().size());
      modules.push_back({std::move(file), std::move(remapped), offset});
    } catch (const Error &error) {
      diagnostics.warning(
          Warning(WarningId::SwiftModule, Twine("skipped this Swift module: ") + error.what())
              .about(entry.path));
    }
  }
}

void SwiftModules::write(const Workers &workers, FileRegion out) const {
  workers.forEach(modules.size(), [&](size_t i) {
    const auto &[file, remapped, offset] = modules[i];
    out.write(offset, remapped ? asBytes(*remapped) : file.bytes());
    file.release(file.bytes());
  });
}

} // namespace dsymkit
