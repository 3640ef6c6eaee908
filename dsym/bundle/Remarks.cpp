// LLVM 22 reads only version 1 of the bitstream that holds remarks. LLVM 21 and older, and so
// Xcode's compilers, write version 0. Its records are the same, but its strings are in the object's
// section, and not in the file that the section names. We read those remarks ourselves.

#include "bundle/Remarks.h"

#include "fs/MappedFile.h"
#include "macho/DebugMap.h"

#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Remarks/BitstreamRemarkContainer.h"
#include "llvm/Remarks/RemarkSerializer.h"

namespace dsymkit {
namespace {

namespace remarks = llvm::remarks;
using remarks::Remark;

struct RemarkRecord {
  uint64_t operator[](size_t field) const {
    if (field >= fields.size())
      fail("a record is cut off");
    return fields[field];
  }

  unsigned code = 0;
  llvm::SmallVector<uint64_t, 5> fields;
  StringRef blob;
};

/// Calls `visit` for the records of all blocks, in order. The blocks do not nest.
void forEachRemarkRecord(StringRef stream, llvm::function_ref<void(const RemarkRecord &)> visit) {
  using llvm::BitstreamEntry;
  if (!stream.consume_front(remarks::ContainerMagic))
    fail("it is not a bitstream of remarks");
  llvm::BitstreamCursor cursor(stream);
  std::optional<llvm::BitstreamBlockInfo> abbreviations;
  for (bool isInBlock = false; isInBlock || !cursor.AtEndOfStream();) {
    BitstreamEntry entry = unwrap(cursor.advance());
    if (entry.Kind == BitstreamEntry::Error ||
        isInBlock == (entry.Kind == BitstreamEntry::SubBlock))
      fail("its blocks are damaged");
    if (entry.Kind == BitstreamEntry::Record) {
      RemarkRecord record;
      record.code = unwrap(cursor.readRecord(entry.ID, record.fields, &record.blob));
      visit(record);
    } else if (entry.Kind == BitstreamEntry::EndBlock) {
      isInBlock = false;
    } else if (entry.ID == llvm::bitc::BLOCKINFO_BLOCK_ID) {
      abbreviations = unwrap(cursor.ReadBlockInfoBlock());
      cursor.setBlockInfo(abbreviations ? &*abbreviations : nullptr);
    } else {
      check(cursor.EnterSubBlock(entry.ID));
      isInBlock = true;
    }
  }
}

/// What an object's section holds.
struct RemarkSection {
  explicit RemarkSection(StringRef section) {
    if (!section.starts_with(remarks::ContainerMagic))
      return;
    forEachRemarkRecord(section, [&](const RemarkRecord &record) {
      if (record.code == remarks::RECORD_META_CONTAINER_INFO)
        isVersion0 = record[0] == 0;
      else if (record.code == remarks::RECORD_META_STRTAB)
        record.blob.split(strings, '\0');
      else if (record.code == remarks::RECORD_META_EXTERNAL_FILE)
        file = record.blob;
    });
  }

  bool isVersion0 = false;
  llvm::SmallVector<StringRef> strings;
  StringRef file;
};

std::vector<Remark> readVersion0(StringRef stream, llvm::ArrayRef<StringRef> strings) {
  std::vector<Remark> all;
  if (stream.empty())
    return all; // A compiler that has no remarks leaves the file empty.
  forEachRemarkRecord(stream, [&](const RemarkRecord &record) {
    auto text = [&](size_t field) {
      if (record[field] >= strings.size())
        fail("it is not the file that was written with the object");
      return strings[record[field]];
    };
    auto location = [&](size_t field) {
      return remarks::RemarkLocation{text(field), unsigned(record[field + 1]),
                                     unsigned(record[field + 2])};
    };
    if (record.code < remarks::RECORD_REMARK_HEADER)
      return;
    if (record.code == remarks::RECORD_REMARK_HEADER)
      all.emplace_back();
    if (all.empty())
      fail("a remark has no header");
    Remark &remark = all.back();
    switch (record.code) {
    case remarks::RECORD_REMARK_HEADER:
      if (record[0] == 0 || record[0] > uint64_t(remarks::Type::Last))
        fail("a remark's type is unknown");
      remark.RemarkType = remarks::Type(record[0]);
      remark.RemarkName = text(1);
      remark.PassName = text(2);
      remark.FunctionName = text(3);
      break;
    case remarks::RECORD_REMARK_DEBUG_LOC:
      remark.Loc = location(0);
      break;
    case remarks::RECORD_REMARK_HOTNESS:
      remark.Hotness = record[0];
      break;
    case remarks::RECORD_REMARK_ARG_WITH_DEBUGLOC:
      remark.Args.emplace_back(text(0), text(1)).Loc = location(2);
      break;
    case remarks::RECORD_REMARK_ARG_WITHOUT_DEBUGLOC:
      remark.Args.emplace_back(text(0), text(1));
      break;
    default:
      fail("a remark has an unknown record");
    }
  });
  return all;
}

/// LLVM's linker takes remarks only as the bytes of a file.
void linkRemarks(remarks::RemarkLinker &linker, std::span<const Remark> all) {
  if (all.empty())
    return;
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  auto serializer = unwrap(remarks::createRemarkSerializer(remarks::Format::Bitstream, stream));
  for (const Remark &remark : all)
    serializer->emit(remark);
  serializer->finalize();
  check(linker.link(bytes));
}

} // namespace

RemarkFile::RemarkFile(StringRef prependPath, bool dropsThoseWithoutLocation)
    : prependPath(prependPath) {
  if (!prependPath.empty())
    linker.setExternalFilePrependPath(prependPath);
  linker.setKeepAllRemarks(!dropsThoseWithoutLocation);
}

void RemarkFile::add(StringRef section) {
  RemarkSection header(section);
  if (!header.isVersion0)
    return check(linker.link(section));
  std::string path = prepend(prependPath, header.file);
  withContext("'" + path + "'", [&] {
    linkRemarks(linker, readVersion0(asText(MappedFile(path).bytes()), header.strings));
  });
}

std::string RemarkFile::contents(bool asYaml, const PrefixMap &prefixMap) const {
  llvm::StringMap<std::string> paths;
  bool isChanged = false;
  auto remap = [&](std::optional<remarks::RemarkLocation> &location) {
    if (!location)
      return;
    auto [entry, isNew] = paths.try_emplace(location->SourceFilePath);
    if (isNew)
      entry->second = prefixMap.mapPath(entry->first()).value_or(entry->first().str());
    isChanged |= entry->second != location->SourceFilePath;
    location->SourceFilePath = entry->second;
  };
  std::vector<Remark> all;
  for (const Remark &original : linker.remarks()) {
    Remark &remark = all.emplace_back(original.clone());
    remap(remark.Loc);
    for (remarks::Argument &argument : remark.Args)
      remap(argument.Loc);
  }
  // The first linker's table of strings still has the old paths.
  remarks::RemarkLinker remapped;
  if (isChanged)
    linkRemarks(remapped, all);

  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  check((isChanged ? remapped : linker)
            .serialize(stream, asYaml ? remarks::Format::YAML : remarks::Format::Bitstream));
  return bytes;
}

} // namespace dsymkit
