// The other spellings that debuggers look a function up by.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace dsymkit {

/// `operator<<` for `operator<<<int>`. Empty if the name has no template arguments.
llvm::StringRef withoutTemplateArguments(llvm::StringRef name);

/// The parts of `-[Class(Category) selector:]`.
struct ObjCMethodName {
  llvm::StringRef selector;
  llvm::StringRef classWithCategory;
  /// These two are empty unless there is a category.
  llvm::StringRef bareClass;
  std::string methodWithoutCategory;
};

std::optional<ObjCMethodName> splitObjCMethodName(llvm::StringRef name);

} // namespace dsymkit
