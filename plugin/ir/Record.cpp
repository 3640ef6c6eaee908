#include "ir/Record.h"

#include "ir/Remarks.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <dlfcn.h>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr StringLiteral recordsName = "dsymkit.settings";
constexpr StringLiteral settingsAttribute = "dsymkit-settings";
constexpr StringLiteral clustersAttribute = "dsymkit-clusters";

Expected<ClusterFile> readClusterFile(StringRef path) {
  if (path.empty())
    return ClusterFile();
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return createStringError("cannot read the cluster file '" + path +
                             "': " + buffer.getError().message());
  return ClusterFile::parse((*buffer)->getBuffer(), path);
}

/// The version, and a hash of the plugin's file, since two builds of one version may differ.
const std::string &pluginIdentity() {
  static const std::string identity = [] {
    Dl_info library{};
    dladdr(recordsName.data(), &library);
    const auto file = MemoryBuffer::getFile(library.dli_fname);
    return DSYMKIT_VERSION + (file ? "+" + utohexstr(xxh3_64bits((*file)->getBuffer())) : "");
  }();
  return identity;
}

StringRef sourceFileOf(const Function &function) {
  if (const DISubprogram *subprogram = function.getSubprogram())
    return subprogram->getUnit()->getFilename();
  return function.getParent()->getSourceFileName();
}

} // namespace

Error recordSettings(Module &module, const Settings &settings) {
  auto clusterFile = readClusterFile(settings.clusterFile);
  if (!clusterFile)
    return clusterFile.takeError();
  if (!settings.clusterFile.empty() && clusterFile->empty())
    reportWarning(module, "the cluster file '" + settings.clusterFile + "' lists no function");

  LLVMContext &context = module.getContext();
  const std::string text = printSettings(settings);
  // Not a module flag: to merge those, LLVM copies the whole list for each module that it adds.
  module.getOrInsertNamedMetadata(recordsName)
      ->addOperand(MDNode::get(
          context, {MDString::get(context, text), MDString::get(context, pluginIdentity())}));

  const Attribute attribute = Attribute::get(context, settingsAttribute, text);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr(attribute);
    if (const Clusters *clusters = clusterFile->find(function.getName(), sourceFileOf(function)))
      function.addFnAttr(clustersAttribute, encodeClusters(*clusters));
  }
  return Error::success();
}

Expected<RecordedSettings> RecordedSettings::read(const Module &module) {
  RecordedSettings recorded;
  const NamedMDNode *records = module.getNamedMetadata(recordsName);
  if (!records)
    return recorded;
  for (const MDNode *record : records->operands()) {
    const auto *text =
        record->getNumOperands() ? dyn_cast_or_null<MDString>(record->getOperand(0)) : nullptr;
    if (!text)
      return createStringError(module.getName() + ": malformed !" + recordsName);
    auto [entry, isNew] = recorded.byText.try_emplace(text->getString());
    if (!isNew)
      continue;
    if (Error error = parseSettings(text->getString()).moveInto(entry->second))
      return createStringError(module.getName() + " was compiled with another version of the " +
                               "plugin: " + toString(std::move(error)));
  }
  return recorded;
}

const Settings *RecordedSettings::find(const Function &function) const {
  auto found = byText.find(function.getFnAttribute(settingsAttribute).getValueAsString());
  return found == byText.end() ? nullptr : &found->second;
}

bool RecordedSettings::any(function_ref<bool(const Settings &)> predicate) const {
  return any_of(byText, [&](const auto &entry) { return predicate(entry.second); });
}

bool hasRecordedClusters(const Function &function) {
  return function.hasFnAttribute(clustersAttribute);
}

Expected<Clusters> recordedClusters(const Function &function) {
  const Attribute attribute = function.getFnAttribute(clustersAttribute);
  return attribute.isValid() ? decodeClusters(attribute.getValueAsString()) : Clusters();
}

} // namespace dsymkit::plugin
