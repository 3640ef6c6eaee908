#include "ir/MissedHookWarning.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr StringLiteral functionName = "dsymkit.missed_hook";

constexpr StringLiteral ltoWarning =
    R"(.warning "dsymkit: nothing is split or indexed, because the plugin did not run in this LTO )"
    R"(link; link with lld and --config=PATH/dsymkit.cfg, or -Wl,-mllvm,-load=PATH/DsymkitPlugin.so")";
constexpr StringLiteral compilerWarning =
    R"(.warning "dsymkit: nothing is split or indexed, because this compiler did not run the )"
    R"(plugin's code-generation hook; generate code with clang and --config=PATH/dsymkit.cfg")";

} // namespace

void addMissedHookWarning(Module &module, bool isForLto) {
  if (module.getFunction(functionName))
    return;
  LLVMContext &context = module.getContext();
  auto *type = FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false);
  // A link keeps one copy, and so warns once.
  auto *function = Function::Create(type, GlobalValue::LinkOnceODRLinkage, functionName, module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  function->addFnAttr(Attribute::Naked); // Sanitizers leave such a function alone.
  function->addFnAttr(Attribute::NoUnwind);
  auto *body = BasicBlock::Create(context, "", function);
  // An empty function would share its address with the next, whose unwind entry it could hide.
  const std::string code = (isForLto ? ltoWarning : compilerWarning).str() + "\n.long 0";
  CallInst::Create(InlineAsm::get(type, code, /*Constraints=*/"", /*hasSideEffects=*/true), "",
                   body);
  new UnreachableInst(context, body);
  appendToCompilerUsed(module, function);
}

void removeMissedHookWarning(Module &module) {
  Function *function = module.getFunction(functionName);
  // DataFlowSanitizer renames every function.
  if (!function)
    function = module.getFunction((functionName + ".dfsan").str());
  if (!function)
    return;
  removeFromUsedLists(module, [&](Constant *used) { return used == function; });
  function->removeDeadConstantUsers();
  assert(function->use_empty());
  function->eraseFromParent();
}

} // namespace dsymkit::plugin
