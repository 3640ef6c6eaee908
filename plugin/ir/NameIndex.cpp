// A unit's kind of name table has no setter, and finished metadata has no list of its users. So we
// make a new unit, and walk all the module's metadata once to point the users at it.

#include "ir/NameIndex.h"

#include "ir/Record.h"
#include "ir/Remarks.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

using TableKind = DICompileUnit::DebugNameTableKind;
using Replacements = SmallDenseMap<Metadata *, DICompileUnit *>;

constexpr StringLiteral requestName = "dsymkit.index";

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

/// After LTO, a module may hold units that were compiled without the plugin, or with `index=false`.
DenseSet<const DICompileUnit *> unitsThatDecline(const Module &module,
                                                 const RecordedSettings &recorded) {
  DenseSet<const DICompileUnit *> declining, asking;
  for (const Function &function : module) {
    if (const DISubprogram *subprogram =
            function.isDeclaration() ? nullptr : function.getSubprogram()) {
      const Settings *settings = recorded.find(function);
      (settings && settings->index ? asking : declining).insert(subprogram->getUnit());
    }
  }
  set_subtract(declining, asking);
  return declining;
}

void markUnits(Module &module, const DenseSet<const DICompileUnit *> &declining) {
  // In DWARF 4, `Default` would bring .debug_pubnames too. `Apple` means just "accelerator table".
  const TableKind kind = isBeforeDwarf5(module) ? TableKind::Apple : TableKind::Default;
  Replacements replacements;
  for (DICompileUnit *unit : module.debug_compile_units()) {
    if (unit->getEmissionKind() != DICompileUnit::FullDebug || declining.contains(unit))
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

/// Before DWARF 5 the mark is not enough.
void allowNameIndexInDwarf4() {
  static std::once_flag once;
  std::call_once(once, [] {
    cl::Option *flag = cl::getRegisteredOptions().lookup("accel-tables");
    if (flag && flag->getNumOccurrences() == 0)
      flag->addOccurrence(0, flag->ArgStr, "Dwarf");
  });
}

// An inlined call refers to the method's definition, and that to its declaration in the class. With
// an index, lldb follows only the first reference, and drops the call if it finds no name there.
// LLVM repeats the linkage name in a definition only if the declaration's differs. So we make it
// differ, by the "do not mangle" prefix, which LLVM strips when it writes the name.
void repeatLinkageName(const DISubprogram &definition) {
  DISubprogram *declaration = definition.getDeclaration();
  const StringRef name = definition.getLinkageName();
  if (declaration && !name.empty() && !name.starts_with('\1') &&
      declaration->getLinkageName() == name)
    declaration->replaceLinkageName(MDString::get(definition.getContext(), ("\1" + name).str()));
}

void repeatLinkageNamesOfInlinedMethods(const Module &module) {
  for (const Function &function : module) {
    DenseSet<const DILocation *> seen;
    for (const Instruction &instruction : instructions(function)) {
      for (const DILocation *place = instruction.getDebugLoc().get();
           place && place->getInlinedAt() && seen.insert(place).second;
           place = place->getInlinedAt())
        repeatLinkageName(*place->getScope()->getSubprogram());
    }
  }
}

} // namespace

bool isIndexed(const DICompileUnit &unit) {
  return unit.getEmissionKind() == DICompileUnit::FullDebug &&
         is_contained({TableKind::Default, TableKind::Apple}, unit.getNameTableKind());
}

void requestNameIndex(Module &module, const RecordedSettings &recorded) {
  if (!recorded.any([](const Settings &settings) { return settings.index; }))
    return;
  markUnits(module, unitsThatDecline(module, recorded));
  if (hasDwarf4TypeUnits(module) ||
      none_of(module.debug_compile_units(), [](auto *unit) { return isIndexed(*unit); }))
    return;
  if (isBeforeDwarf5(module))
    allowNameIndexInDwarf4();
  repeatLinkageNamesOfInlinedMethods(module);
  module.getOrInsertNamedMetadata(requestName);
}

bool hasRequestedNameIndex(const Module &module) { return module.getNamedMetadata(requestName); }

} // namespace dsymkit::plugin
