#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace nbodymark {

/// A file of lines that only ever grows by whole lines, even with other jobs appending to it.
class AppendFile {
 public:
  /// Throws a usage error, having changed nothing, if the file cannot be written.
  static void check(const std::filesystem::path& path);

  /// Creates the file if need be. Its header, unless that is empty, is written with its first line.
  AppendFile(std::filesystem::path path, std::string header);

  /// Appends `line`, which may be several, and a newline, or throws and leaves the file as it was.
  /// If another process holds the file's lock, `run_wait` gets the wait for it.
  void append(
      std::string_view line, const std::function<void(const std::function<void()>&)>& run_wait =
                                 [](const auto& wait) { wait(); });

  /// Throws unless all has reached the disk: NFS tells of a full quota only now. No line may
  /// follow.
  void close();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::string header_;
  std::unique_ptr<std::FILE, Close> file_;
  bool warned_of_locks_ = false;
};

}  // namespace nbodymark
