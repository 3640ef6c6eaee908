#include "plugin/ir/SampleNames.h"

#include "plugin/core/NameTable.h"

#include <llvm/IR/Module.h>
#include <llvm/ProfileData/SampleProfReader.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <mutex>

using namespace llvm;
using namespace llvm::sampleprof;

namespace dsymkit::plugin {
namespace {

/// `FunctionSamples::findAllNames` does the same, but computes an MD5 for each name.
void collectNames(const FunctionSamples &samples, std::vector<FunctionId> &names) {
  names.push_back(samples.getFunction());
  for (const SampleContextFrame &caller : samples.getContext().getContextFrames())
    names.push_back(caller.Func);
  for (const SampleRecord &line : make_second_range(samples.getBodySamples()))
    append_range(names, make_first_range(line.getCallTargets()));
  for (const FunctionSamplesMap &callSite : make_second_range(samples.getCallsiteSamples())) {
    for (const FunctionSamples &inlinee : make_second_range(callSite))
      collectNames(inlinee, names);
  }
}

ErrorOr<NameTable> readNameTable(StringRef path, LLVMContext &context) {
  auto created = SampleProfileReader::create(path, context, *vfs::getRealFileSystem());
  if (!created)
    return created.getError();
  SampleProfileReader &reader = **created;

  // An indexed profile loads the samples of this module's functions only, which is none.
  const Module noFunctions("", context);
  reader.setModule(&noFunctions);
  if (const std::error_code error = reader.read())
    return error;
  if (const std::vector<FunctionId> *names = reader.getNameTable())
    return NameTable(*names);

  std::vector<FunctionId> names; // The text format has no table.
  for (const FunctionSamples &samples : make_second_range(reader.getProfiles()))
    collectNames(samples, names);
  return NameTable(names);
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
