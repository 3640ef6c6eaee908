#include "support/Error.h"

#include "llvm/ADT/STLExtras.h"

namespace dsymkit {
namespace {

bool isAboutResources(std::error_code code) {
  std::error_condition condition = code.default_error_condition();
  return condition.category() == std::generic_category() &&
         llvm::is_contained({ENOMEM, EMFILE, ENFILE, EAGAIN, ENOBUFS, ENOSPC, EDQUOT, EFBIG, EIO},
                            condition.value());
}

} // namespace

void fail(const Twine &message) { throw Error(message.str()); }

void refuse(const Twine &message) { throw Unsupported(message.str()); }

void fail(std::error_code code, const Twine &action) {
  std::string message = action.isTriviallyEmpty() ? "" : (action + ": ").str();
  message += code.message();
  if (isAboutResources(code))
    throw ResourceError(message);
  throw Error(message);
}

void fail(llvm::Error error) {
  bool lacksResources = false;
  llvm::visitErrors(error, [&](const llvm::ErrorInfoBase &info) {
    std::error_code code = info.convertToErrorCode();
    // LLVM's bitstream reader calls a file that is cut off an I/O error.
    bool isCutOff = info.isA<llvm::StringError>() && code == std::errc::io_error;
    lacksResources |= isAboutResources(code) && !isCutOff;
  });
  std::string message = toString(std::move(error));
  if (lacksResources)
    throw ResourceError(message);
  throw Error(message);
}

void rethrowWithContext(const Twine &context) try { throw; } catch (const Unsupported &error) {
  refuse(context + ": " + error.what());
} catch (const Error &error) {
  fail(context + ": " + error.what());
} catch (const ResourceError &error) {
  throw ResourceError((context + ": " + error.what()).str());
} catch (const std::bad_alloc &) {
  throw ResourceError((context + ": out of memory").str());
}

int64_t checkCall(int64_t result, const Twine &action) {
  if (result == -1)
    fail(llvm::errnoAsErrorCode(), action);
  return result;
}

std::string hex(uint64_t value) { return ("0x" + Twine::utohexstr(value)).str(); }

} // namespace dsymkit
