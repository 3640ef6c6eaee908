#include "elf/ElfImage.h"

#include "elf/FreeSpace.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <atomic>

namespace dsymkit {

ElfImage::ElfImage(Bytes file) : input(file) {
  plains.reserve(input.sections().size());
  outputList.reserve(input.sections().size());
  for (const ElfSection &section : input.sections()) {
    if (section.name.starts_with(".zdebug_"))
      refuse(section.name + " is compressed in the obsolete GNU form; convert the file with " +
             "objcopy --decompress-debug-sections");
    plains.push_back(withContext(section.name, [&] { return readPlain(section); }));
    outputList.push_back(
        {section.name, section.header, section.stored, false, section.isDebugInfo()});
  }
}

ElfImage::Plain ElfImage::readPlain(const ElfSection &section) const {
  const elf::Elf64_Shdr &header = section.header;
  if (!section.isDebugInfo() || !(header.sh_flags & elf::SHF_COMPRESSED) || section.stored.empty())
    return {Compression::None, section.stored.size(), header.sh_addralign, section.stored, {}};
  Cursor cursor({"the compression header", section.stored});
  unsigned word = input.wordSize();
  uint32_t type = input.readField(cursor, 4);
  cursor.skip(word - 4);
  if (type != elf::ELFCOMPRESS_ZLIB && type != elf::ELFCOMPRESS_ZSTD)
    fail("unknown compression type " + Twine(type));
  return {Compression(type),
          input.readField(cursor, word),
          input.readField(cursor, word),
          std::nullopt,
          {}};
}

size_t ElfImage::compressionHeaderSize() const {
  return input.is64Bit() ? sizeof(elf::Elf64_Chdr) : sizeof(elf::Elf32_Chdr);
}

void ElfImage::writeCompressionHeader(Conversion conversion, Buffer &out) const {
  const Plain &plain = plains[conversion.number];
  input.writeFields(out, {uint64_t(conversion.format)}, 4);
  out.zeros(input.wordSize() - 4);
  input.writeFields(out, {plain.size, plain.alignment}, input.wordSize());
}

void ElfImage::eraseOldContents() {
  erasesOld = true;
  hasDataToErase = FreeSpace(input, /*dropsStrayData=*/true).coversStrayData;
}

bool ElfImage::isChanged() const {
  return hasDataToErase ||
         llvm::any_of(outputList, [](const Output &output) { return output.isChanged; });
}

void ElfImage::load(const Workers &workers, llvm::ArrayRef<Section *> wanted) {
  std::vector<std::vector<SectionNumber>> numbers(wanted.size());
  llvm::SmallVector<SectionNumber> all;
  for (auto [number, section] : llvm::enumerate(outputList)) {
    StringRef name = section.name;
    const auto *match = llvm::find_if(wanted, [&](Section *each) { return name == each->name; });
    if (match == wanted.end())
      continue;
    numbers[match - wanted.begin()].push_back(number);
    all.push_back(number);
  }
  inflate(workers, all);
  for (size_t i = 0; i < wanted.size(); ++i)
    wanted[i]->bytes = join(numbers[i]);
}

void ElfImage::inflate(const Workers &workers, llvm::SmallVector<SectionNumber> numbers) {
  llvm::erase_if(numbers, [&](SectionNumber number) { return plains[number].bytes.has_value(); });
  workers.forEach(numbers.size(), [&](size_t task) {
    const ElfSection &section = input.sections()[numbers[task]];
    Plain &plain = plains[numbers[task]];
    withContext("cannot decompress " + section.name, [&] {
      // Not zeroed, so a size that the stream does not bear out costs no memory.
      plain.storage.reset(new (std::nothrow) uint8_t[plain.size]);
      if (!plain.storage)
        fail("there is no memory for its " + Twine(plain.size) + " bytes");
      decompress(plain.inputFormat, section.stored.subspan(compressionHeaderSize()),
                 {plain.storage.get(), plain.size});
    });
    plain.bytes = Bytes(plain.storage.get(), plain.size);
  });
}

Bytes ElfImage::join(std::span<const SectionNumber> numbers) {
  if (numbers.size() == 1)
    return *plains[numbers[0]].bytes;
  Buffer joined;
  for (SectionNumber number : numbers)
    joined.append(*plains[number].bytes);
  return keep(std::move(joined));
}

std::optional<SectionNumber> ElfImage::find(StringRef name) const {
  for (SectionNumber added = input.sections().size(); added < outputList.size(); ++added)
    if (outputList[added].name == name)
      return added;
  return input.find(name);
}

void ElfImage::replace(StringRef name, Buffer contents) {
  std::optional<SectionNumber> found = find(name);
  if (found && plains[*found].bytes && asText(*plains[*found].bytes) == asText(contents.bytes()))
    return;
  if (found && outputList[*found].header.sh_flags & elf::SHF_ALLOC)
    refuse(name + " is loaded with the program, so it cannot change");
  SectionNumber number = found ? *found : add(name);
  Plain &plain = plains[number];
  plain.size = contents.size();
  plain.bytes = keep(std::move(contents));
  plain.storage.reset();
  if (outputList[number].header.sh_type == elf::SHT_NOBITS)
    outputList[number].header.sh_type = elf::SHT_PROGBITS;
  setOutput(number, *plain.bytes, false);
  clearRelocationsOf(number);
}

void ElfImage::clear(StringRef name) {
  if (find(name))
    replace(name, {});
}

void ElfImage::clearRelocationsOf(SectionNumber target) {
  for (auto [number, section] : llvm::enumerate(input.sections()))
    if (section.isRelocations() && section.header.sh_info == target && !section.isAllocated() &&
        !section.stored.empty())
      setOutput(number, {}, false);
}

SectionNumber ElfImage::add(StringRef name) {
  SectionNumber namesNumber = input.sectionNamesNumber();
  if (input.sections()[namesNumber].isAllocated())
    refuse("the section names are loaded with the program, so no section can be added");
  Buffer names;
  names.append(outputList[namesNumber].bytes);
  elf::Elf64_Shdr header{};
  header.sh_name = names.size();
  header.sh_type = elf::SHT_PROGBITS;
  header.sh_offset = UINT64_MAX; // it goes after the others
  names.string(name);
  setOutput(namesNumber, keep(std::move(names)), false);

  bool holdsStrings = name == ".debug_str" || name == ".debug_line_str";
  header.sh_flags = holdsStrings ? elf::SHF_MERGE | elf::SHF_STRINGS : 0;
  header.sh_entsize = holdsStrings ? 1 : 0;
  std::optional<SectionNumber> info = input.find(".debug_info");
  Compression format = info ? plains[*info].inputFormat : Compression::None;
  plains.push_back({format, 0, holdsStrings ? 1U : 4U, Bytes(), {}});
  outputList.push_back({name, header, {}, false, name.starts_with(".debug_")});
  return outputList.size() - 1;
}

void ElfImage::setOutput(SectionNumber number, Bytes bytes, bool isCompressed) {
  Output &output = outputList[number];
  output.bytes = bytes;
  output.isChanged = true;
  output.header.sh_size = bytes.size();
  output.header.sh_flags &= ~uint64_t(elf::SHF_COMPRESSED);
  output.header.sh_flags |= isCompressed ? uint64_t(elf::SHF_COMPRESSED) : 0;
  output.header.sh_addralign = !isCompressed ? plains[number].alignment : input.wordSize();
}

uint64_t ElfImage::estimateStoredSize(const Workers &workers, SectionNumber number,
                                      std::optional<Compression> format) {
  const Plain &plain = plains[number];
  if (!format || format == plain.inputFormat)
    return input.sections()[number].stored.size();
  if (format == Compression::None)
    return plain.size;
  inflate(workers, {number});
  // zlib looks back 32 KiB, and a portion is given those, so a short one compresses as the whole
  // does.
  constexpr size_t sampleSize = 16 << 10;
  constexpr size_t fewestSamples = 16;
  constexpr size_t widestStride = 16;
  bool isSampled = format == Compression::Zlib;
  size_t size = isSampled ? sampleSize : Portion::maxSize;
  size_t stride =
      size *
      (isSampled ? std::clamp<size_t>(plain.size / size / fewestSamples, 1, widestStride) : 1);
  std::atomic<uint64_t> total = 0;
  workers.forEachWith<Compressor>(
      llvm::divideCeil(plain.size, stride), [&](size_t task, Compressor &compressor) {
        Portion portion{*plain.bytes, task * stride, size};
        Buffer out;
        compressor.compress(*format, portion, out);
        total += out.size() * std::min<uint64_t>(stride, plain.size - portion.start) /
                 portion.bytes().size();
      });
  return std::min<uint64_t>(total, plain.size);
}

std::vector<ElfImage::Conversion>
ElfImage::planConversions(std::optional<Compression> format) const {
  std::vector<Conversion> conversions;
  for (SectionNumber number = 0; number < outputList.size(); ++number) {
    if (!outputList[number].isDebugInfo)
      continue;
    Compression had = plains[number].inputFormat;
    Compression has = outputList[number].isChanged ? Compression::None : had;
    if (format.value_or(had) != has)
      conversions.push_back({number, format.value_or(had)});
  }
  return conversions;
}

void ElfImage::compress(const Workers &workers, std::optional<Compression> format) {
  std::vector<Conversion> conversions = planConversions(format);
  inflate(workers, llvm::map_to_vector(conversions, std::mem_fn(&Conversion::number)));

  struct Task {
    Conversion conversion;
    Portion portion;
    Buffer out;
  };
  std::vector<Task> tasks;
  tasks.reserve(conversions.size());
  for (Conversion conversion : conversions) {
    const Plain &plain = plains[conversion.number];
    if (outputList[conversion.number].header.sh_flags & elf::SHF_COMPRESSED)
      setOutput(conversion.number, *plain.bytes, false);
    if (conversion.format != Compression::None && plain.size > compressionHeaderSize())
      for (size_t start = 0; start < plain.size; start += Portion::maxSize)
        tasks.push_back({conversion, {*plain.bytes, start}, {}});
  }
  workers.forEachWith<Compressor>(tasks.size(), [&](size_t number, Compressor &compressor) {
    auto &[conversion, portion, out] = tasks[number];
    if (portion.start == 0)
      writeCompressionHeader(conversion, out);
    compressor.compress(conversion.format, portion, out);
  });

  Buffer stream;
  for (Task &task : tasks) {
    if (task.portion.start == 0)
      stream = std::move(task.out);
    else
      stream.append(std::exchange(task.out, {}).bytes());
    // As GNU tools do, a section that would not shrink stays as it is.
    if (task.portion.isLast() && stream.size() < task.portion.whole.size())
      setOutput(task.conversion.number, keep(std::exchange(stream, {})), true);
  }
}

} // namespace dsymkit
