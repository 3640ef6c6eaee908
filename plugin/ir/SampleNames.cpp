#include "ir/SampleNames.h"

#include "core/NameTable.h"
#include "core/TextProfile.h"

#include "llvm/IR/Module.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <mutex>

using namespace llvm;
using namespace llvm::sampleprof;

namespace dsymkit::plugin {
namespace {

/// Steps over all the sections of an extensible binary profile but its name table.
class NameTableReader : public SampleProfileReaderExtBinary {
public:
  using SampleProfileReaderExtBinary::SampleProfileReaderExtBinary;

private:
  std::error_code readOneSection(const uint8_t *start, uint64_t size,
                                 const SecHdrTableEntry &entry) override {
    if (entry.Type == SecNameTable)
      return SampleProfileReaderExtBinary::readOneSection(start, size, entry);
    Data = start + size;
    return sampleprof_error::success;
  }
};

ErrorOr<std::unique_ptr<SampleProfileReader>> openProfile(std::unique_ptr<MemoryBuffer> buffer,
                                                          LLVMContext &context) {
  if (!SampleProfileReaderExtBinary::hasFormat(*buffer))
    return SampleProfileReader::create(buffer, context, *vfs::getRealFileSystem());
  std::unique_ptr<SampleProfileReader> reader =
      std::make_unique<NameTableReader>(std::move(buffer), context);
  if (const std::error_code error = reader->readHeader())
    return error;
  return reader;
}

/// `FunctionSamples::findAllNames` does the same, but computes an MD5 for each name.
void collectNames(const FunctionSamples &samples, DenseSet<StringRef> &names) {
  names.insert(samples.getFunction().stringRef());
  for (const SampleContextFrame &caller : samples.getContext().getContextFrames())
    names.insert(caller.Func.stringRef());
  for (const SampleRecord &line : make_second_range(samples.getBodySamples())) {
    for (FunctionId target : make_first_range(line.getCallTargets()))
      names.insert(target.stringRef());
  }
  for (const FunctionSamplesMap &callSite : make_second_range(samples.getCallsiteSamples())) {
    for (const FunctionSamples &inlinee : make_second_range(callSite))
      collectNames(inlinee, names);
  }
}

/// The test for text is the loosest, so LLVM too makes it last.
bool isText(const MemoryBuffer &buffer) {
  return !SampleProfileReaderRawBinary::hasFormat(buffer) &&
         !SampleProfileReaderExtBinary::hasFormat(buffer) &&
         !SampleProfileReaderGCC::hasFormat(buffer) && SampleProfileReaderText::hasFormat(buffer);
}

ErrorOr<NameTable> readNameTable(StringRef path, LLVMContext &context) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return buffer.getError();
  if (isText(**buffer))
    return NameTable(namesInTextProfile((*buffer)->getBuffer()));

  auto opened = openProfile(std::move(*buffer), context);
  if (!opened)
    return opened.getError();
  SampleProfileReader &reader = **opened;
  if (const std::error_code error = reader.read())
    return error;
  if (const std::vector<FunctionId> *names = reader.getNameTable())
    return NameTable(*names);

  DenseSet<StringRef> names; // GCC's format shows no table.
  for (const FunctionSamples &samples : make_second_range(reader.getProfiles()))
    collectNames(samples, names);
  return NameTable(std::vector<FunctionId>(names.begin(), names.end()));
}

/// ThinLTO's threads share the tables, which never change once read.
const ErrorOr<NameTable> &sharedNameTable(StringRef path, LLVMContext &context) {
  static std::mutex mutex;
  static StringMap<ErrorOr<NameTable>> tables;
  const std::scoped_lock lock(mutex);
  auto found = tables.find(path);
  if (found == tables.end())
    found = tables.try_emplace(path, readNameTable(path, context)).first;
  return found->second;
}

} // namespace

Expected<bool> isMentionedInSampleProfile(const Function &function, StringRef path) {
  const ErrorOr<NameTable> &table = sharedNameTable(path, function.getContext());
  if (!table)
    return createFileError(path, table.getError());
  // Which suffixes LLVM strips depends on the profile's format, and the answer must not. So try the
  // name with each of them in turn: f.__uniq.1.llvm.2, f.__uniq.1.llvm, and so on down to f.
  StringRef name = GlobalValue::dropLLVMManglingEscape(function.getName());
  while (!table->contains(name)) {
    if (!name.contains('.'))
      return false;
    name = name.rsplit('.').first;
  }
  return true;
}

} // namespace dsymkit::plugin
