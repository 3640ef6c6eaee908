#include "support/utf8.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DJB.h>
#include <llvm/Support/JSON.h>

namespace dsymkit::verify {

std::string toUtf8(std::string_view bytes) { return llvm::json::fixUTF8(bytes); }

std::string printable(std::string_view bytes) {
  std::string text = toUtf8(bytes);
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    llvm::StringRef rest = llvm::StringRef(text).substr(i);
    if (uint8_t(text[i]) < ' ' || text[i] == '\x7f') {
      out += "\\x" + llvm::toHex(rest.take_front(), /*LowerCase=*/true);
    } else if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) { // XML forbids these
      out += "\uFFFD";
      i += 2;
    } else {
      out += text[i];
    }
  }
  return out;
}

uint32_t foldedHash(std::string_view bytes) {
  // LLVM 22 means to hash a bad sequence as U+FFFD, but overruns its stack on some of them.
  return llvm::json::isUTF8(bytes) ? llvm::caseFoldingDjbHash(bytes)
                                   : llvm::caseFoldingDjbHash(toUtf8(bytes));
}

} // namespace dsymkit::verify
