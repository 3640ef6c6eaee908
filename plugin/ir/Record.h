// The compile records its settings in the IR, and code generation reads nothing else. So they reach
// an LTO link unaided, each function keeps those of its own file, and any change to them, to the
// cluster file or to the plugin changes the module's hash, which is the key to the ThinLTO cache.

#pragma once

#include "core/ClusterFile.h"
#include "core/Settings.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace dsymkit::plugin {

/// Records `settings` in the module and on each function, along with the function's clusters.
llvm::Error recordSettings(llvm::Module &module, const Settings &settings);

/// The distinct settings that a module holds. After LTO it has a record from every input.
class RecordedSettings {
public:
  static llvm::Expected<RecordedSettings> read(const llvm::Module &module);

  /// Null if the function was compiled without the plugin.
  const Settings *find(const llvm::Function &function) const;

  bool any(llvm::function_ref<bool(const Settings &)> predicate) const;

private:
  llvm::StringMap<Settings> byText;
};

bool hasRecordedClusters(const llvm::Function &function);

/// Empty if the cluster file did not list the function.
llvm::Expected<Clusters> recordedClusters(const llvm::Function &function);

} // namespace dsymkit::plugin
