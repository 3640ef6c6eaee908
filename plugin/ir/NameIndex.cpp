// A unit's kind of name table has no setter, and finished metadata has no list of its users. So we
// make a new unit, and walk all the module's metadata once to point the users at it.

#include "plugin/ir/NameIndex.h"

#include "plugin/ir/Remarks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

#include <mutex>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

using TableKind = DICompileUnit::DebugNameTableKind;
using Replacements = SmallDenseMap<Metadata *, DICompileUnit *>;

bool isBeforeDwarf5(const Module &module) { return module.getDwarfVersion() < 5; }

DICompileUnit *copyWithTableKind(const DICompileUnit &unit, TableKind kind) {
  return DICompileUnit::getDistinct(
      unit.getContext(), unit.getSourceLanguage(), unit.getFile(), unit.getProducer(),
      unit.isOptimized(), unit.getFlags(), unit.getRuntimeVersion(), unit.getSplitDebugFilename(),
      unit.getEmissionKind(), unit.getEnumTypes(), unit.getRetainedTypes(),
      unit.getGlobalVariables(), unit.getImportedEntities(), unit.getMacros(), unit.getDWOId(),
      unit.getSplitDebugInlining(), unit.getDebugInfoForProfiling(), kind,
      unit.getRangesBaseAddress(), unit.getSysRoot(), unit.getSDK());
}

class UnitReplacer {
public:
  explicit UnitReplacer(const Replacements &replacements) : replacements(replacements) {}

  void replaceIn(Module &module) {
    for (NamedMDNode &list : module.named_metadata()) {
      for (unsigned index = 0; index < list.getNumOperands(); ++index) {
        if (DICompileUnit *unit = replacements.lookup(list.getOperand(index)))
          list.setOperand(index, unit);
        replaceBelow(list.getOperand(index));
      }
    }
    for (GlobalObject &global : module.global_objects())
      replaceInAttachments(global);
    for (Function &function : module) {
      for (Instruction &instruction : instructions(function))
        replaceIn(instruction);
    }
  }

private:
  void replaceIn(Instruction &instruction) {
    replaceInAttachments(instruction);
    for (DbgRecord &record : instruction.getDbgRecordRange()) {
      replaceBelow(record.getDebugLoc().getAsMDNode());
      if (auto *variable = dyn_cast<DbgVariableRecord>(&record))
        replaceBelow(variable->getRawVariable());
      else
        replaceBelow(cast<DbgLabelRecord>(record).getRawLabel());
    }
  }

  void replaceInAttachments(auto &owner) {
    SmallVector<std::pair<unsigned, MDNode *>> attachments;
    owner.getAllMetadata(attachments);
    for (MDNode *node : make_second_range(attachments))
      replaceBelow(node);
  }

  void replaceBelow(MDNode *root) {
    enqueue(root);
    while (!worklist.empty()) {
      MDNode *node = worklist.pop_back_val();
      for (unsigned index = 0; index < node->getNumOperands(); ++index) {
        if (isa_and_nonnull<DICompileUnit>(node->getOperand(index))) {
          if (DICompileUnit *unit = replacements.lookup(node->getOperand(index)))
            node->replaceOperandWith(index, unit);
        }
        enqueue(dyn_cast_or_null<MDNode>(node->getOperand(index)));
      }
    }
  }

  void enqueue(MDNode *node) {
    if (node && seen.insert(node).second)
      worklist.push_back(node);
  }

  const Replacements &replacements;
  DenseSet<MDNode *> seen;
  SmallVector<MDNode *> worklist;
};

bool isFlagGiven(StringRef name) {
  const cl::Option *flag = cl::getRegisteredOptions().lookup(name);
  return flag && flag->getNumOccurrences() > 0;
}

/// LLVM can index type units from DWARF 5 on only.
bool hasDwarf4TypeUnits(const Module &module) {
  return isBeforeDwarf5(module) && isFlagGiven("generate-type-units");
}

} // namespace

bool isIndexed(const DICompileUnit &unit) {
  return unit.getEmissionKind() == DICompileUnit::FullDebug &&
         is_contained({TableKind::Default, TableKind::Apple}, unit.getNameTableKind());
}

void requestNameIndex(Module &module) {
  // In DWARF 4, `Default` would bring .debug_pubnames too. `Apple` means just "accelerator table".
  const TableKind kind = isBeforeDwarf5(module) ? TableKind::Apple : TableKind::Default;
  Replacements replacements;
  for (DICompileUnit *unit : module.debug_compile_units()) {
    if (unit->getEmissionKind() != DICompileUnit::FullDebug)
      continue;
    if (hasDwarf4TypeUnits(module))
      remarkOnModule(module, "no .debug_names: type units need DWARF 5 to be indexed");
    else if (unit->getNameTableKind() == TableKind::GNU)
      remarkOnModule(module, "no .debug_names: it would displace the GNU tables that "
                             "-gsplit-dwarf or -ggnu-pubnames asks for; add -gpubnames");
    else if (unit->getNameTableKind() == TableKind::None)
      replacements[unit] = copyWithTableKind(*unit, kind);
  }
  if (!replacements.empty())
    UnitReplacer(replacements).replaceIn(module);
}

void allowNameIndexInDwarf4(const Module &module) {
  if (!isBeforeDwarf5(module) || hasDwarf4TypeUnits(module) ||
      none_of(module.debug_compile_units(), [](auto *unit) { return isIndexed(*unit); }))
    return;
  static std::once_flag once;
  std::call_once(once, [] {
    cl::Option *flag = cl::getRegisteredOptions().lookup("accel-tables");
    if (flag && flag->getNumOccurrences() == 0)
      flag->addOccurrence(0, flag->ArgStr, "Dwarf");
  });
}

} // namespace dsymkit::plugin
