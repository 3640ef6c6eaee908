// Shows on a terminal what a long run is doing, in one line of standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace dsymkit::verify {

class Progress {
public:
  /// Shows nothing unless standard error is a terminal and the run lasts a second.
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// `position` counts from one.
  void startFile(size_t position, size_t count);

  /// Names the work on the current file. `stage` must be a literal.
  static void startStage(const char *stage);

  /// Erases the line, and keeps it away for as long as the result lives.
  [[nodiscard]] std::unique_lock<std::mutex> pause();

private:
  void showUntilDone();

  std::mutex mutex;
  std::condition_variable finished;
  std::string file;
  bool isShown = false;
  bool isDone = false;
  std::thread ticker; // a stage may take minutes, so the line cannot wait for the next one
};

} // namespace dsymkit::verify
