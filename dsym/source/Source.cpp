#include "source/Source.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace dsymkit {

AddressUse Source::decodeUseIn(Bytes expression, const Unit &unit) const {
  AddressUse use = AddressUse::None;
  forEachOperation(expression, unit.encoding, [&](const Operation &operation) {
    if (addressIn(operation, unit))
      use = std::max(use, linkedAddressIn(operation, unit) ? AddressUse::Live : AddressUse::Dead);
  });
  return use;
}

std::optional<uint64_t> Source::linkedAddressIn(const Operation &operation,
                                                const Unit &unit) const {
  std::optional<uint64_t> address = addressIn(operation, unit);
  if (!address)
    return std::nullopt;
  return operation.isThreadLocal ? linkedThreadLocal(*address) : linkedAddress(*address);
}

std::optional<std::string>
replacePrefix(StringRef path, std::span<const std::pair<std::string, std::string>> prefixes) {
  llvm::SmallString<256> mapped = path;
  for (const auto &[from, to] : prefixes)
    if (llvm::sys::path::replace_path_prefix(mapped, from, to))
      return std::string(mapped);
  return std::nullopt;
}

std::optional<uint64_t> addressIn(const Operation &operation, const Unit &unit) {
  if (operation.kind == OperandKind::Address || operation.kind == OperandKind::ThreadLocal)
    return operation.operand;
  if (operation.kind == OperandKind::AddressIndex)
    return unit.indexedAddress(operation.operand);
  return std::nullopt;
}

bool isModuleSkeleton(const Unit &unit) {
  return !unit.root().abbreviation->hasChildren && !unit.dwoName().empty();
}

} // namespace dsymkit
