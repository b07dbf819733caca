#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

inline constexpr std::size_t kLargestInputBytes = std::size_t{2} << 30;

/// A UTF-8 or ASCII file, without its byte-order mark. Every failure is a usage error. It may
/// hold the zero bytes that a host's crash leaves where data had not reached the disk.
class TextFile {
 public:
  explicit TextFile(std::filesystem::path path, std::size_t limit_bytes = kLargestInputBytes);

  /// Replaces `text` with the next whole lines, which fit a processor's cache and do not end inside
  /// quotes. It is empty at the end.
  void read_block(std::string& text);
  void append_rest(std::string& text);

 private:
  bool append_chunk(std::string& text);

  std::filesystem::path path_;
  std::size_t limit_bytes_;
  std::ifstream stream_;
  std::size_t read_bytes_ = 0;
  std::string unfinished_line_;
};

std::string read_text_file(const std::filesystem::path& path,
                           std::size_t limit_bytes = kLargestInputBytes);

/// A plain file's first bytes, less any byte-order mark, to tell what it holds. Empty if there is
/// no such file.
std::string read_start(const std::filesystem::path& path, std::size_t most_bytes);

std::string_view without_byte_order_mark(std::string_view text);

/// Removes the first line and its LF, CRLF or CR from `text`, and returns the line.
std::string_view take_line(std::string_view& text);

/// Neither file has to exist yet.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// Throws a usage error unless replace_file could write here.
void require_replaceable(const std::filesystem::path& path);

/// Leaves either the old file or the whole new one, whatever happens on the way. The file keeps its
/// permissions.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// Replaces the file with what `edit` makes of its text, which is empty if there is no file yet.
/// Jobs that edit one file at the same time take turns.
void edit_file(const std::filesystem::path& path,
               const std::function<std::string(std::string_view)>& edit);

}  // namespace nbodymark
