#include "plumbing/Files.h"

#include "fs/InputWatch.h"
#include "fs/StagedFile.h"

namespace dsymkit::verify {
namespace {

Bytes bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t *>(text.data()), text.size()};
}

/// Creates its file as late as it can, so that a run that dies leaves nothing behind.
class StagedStream : public llvm::raw_ostream {
public:
  explicit StagedStream(const std::string &path) : path(path) { SetBufferSize(1 << 20); }
  ~StagedStream() override { flush(); }

  void commit() {
    flush();
    if (failure)
      std::rethrow_exception(failure);
    file().commit();
  }

private:
  StagedFile &file() { return staged ? *staged : staged.emplace(path); }

  // LLVM is built without exceptions, so none may unwind through its stream.
  void write_impl(const char *bytes,
                  size_t count) override { // NOLINT(readability-identifier-naming)
    try {
      if (!failure)
        file().write(size, bytesOf({bytes, count}));
    } catch (...) {
      failure = std::current_exception();
    }
    size += count;
  }

  uint64_t current_pos() const override { return size; } // NOLINT(readability-identifier-naming)

  const std::string &path;
  std::optional<StagedFile> staged;
  uint64_t size = 0;
  std::exception_ptr failure;
};

} // namespace

void noteInput(const std::string &path, std::string_view contents) {
  setExplainedCrashStatus(exitTrouble);
  watchInput(path, -1, bytesOf(contents));
}

void requireInputsUnchanged() { checkInputsUnchanged(); }

void writeFile(const std::string &path, llvm::function_ref<void(llvm::raw_ostream &)> write) {
  StagedStream stream(path);
  write(stream);
  stream.commit();
}

} // namespace dsymkit::verify
