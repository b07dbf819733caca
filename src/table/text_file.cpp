#include "nbodymark/table/text_file.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/table/shared_file.hpp"

namespace nbodymark {

namespace fs = std::filesystem;

namespace {

/// UTF-16 and archives have a zero within their first line. Elsewhere, zeros stand for lost text.
bool is_binary(std::string_view start) {
  const std::string_view text = start.substr(std::min(start.find_first_not_of('\0'), start.size()));
  return start.starts_with("\xFF\xFE") || text.find('\0') < text.find('\n');
}

/// Only root may give a file away, so others keep just the group.
void copy_permissions(const fs::path& from, int to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  if (fchown(to, old.st_uid, old.st_gid) != 0)
    std::ignore = fchown(to, static_cast<uid_t>(-1), old.st_gid);
  fchmod(to, old.st_mode & ALLPERMS);
}

/// Makes a rename in it survive a crash, where the file system can.
void flush_folder(const fs::path& folder) {
  if (DIR* const entries = opendir(folder.c_str())) {
    flush_to_disk(dirfd(entries));
    closedir(entries);
  }
}

void refuse_past_limit(const fs::path& path, std::uintmax_t bytes, std::size_t limit_bytes) {
  if (bytes <= limit_bytes) return;
  throw usage_error("{} is larger than the limit of {}", path.string(),
                    format_bytes(static_cast<double>(limit_bytes)));
}

}  // namespace

TextFile::TextFile(fs::path path, std::size_t limit_bytes)
    : path_(std::move(path)), limit_bytes_(limit_bytes), stream_(path_, std::ios::binary) {
  if (!stream_) throw usage_error("cannot read {}: {}", path_.string(), errno_text());
  if (fs::is_regular_file(path_)) refuse_past_limit(path_, fs::file_size(path_), limit_bytes_);
}

bool TextFile::append_chunk(std::string& text) {
  constexpr std::size_t kChunkBytes = 256 << 10;
  const std::size_t before = text.size();
  text.resize(before + kChunkBytes);
  const auto count = static_cast<std::size_t>(stream_.read(&text[before], kChunkBytes).gcount());
  text.resize(before + count);
  if (stream_.bad()) throw usage_error("cannot read {}: {}", path_.string(), errno_text());
  if (read_bytes_ == 0) {
    if (is_binary(text))
      throw usage_error("{} is not UTF-8 text (it may be UTF-16 or binary); save it as UTF-8",
                        path_.string());
    text = std::string(without_byte_order_mark(text));
  }
  refuse_past_limit(path_, read_bytes_ += count, limit_bytes_);
  return count == kChunkBytes;
}

void TextFile::read_block(std::string& text) {
  text.assign(std::exchange(unfinished_line_, ""));
  if (!append_chunk(text)) return;
  std::size_t end = text.rfind('\n') + 1;
  // An odd number of quotes may be a cell that goes on in the next line.
  for (auto quote = text.find('"'); quote < end; quote = text.find('"', quote + 1)) {
    quote = text.find('"', quote + 1);
    if (quote >= end) end = 0;
    if (end == 0) break;
  }
  if (end == 0) return append_rest(text);
  unfinished_line_ = text.substr(end);
  text.resize(end);
}

void TextFile::append_rest(std::string& text) {
  text += std::exchange(unfinished_line_, "");
  if (fs::is_regular_file(path_)) text.reserve(fs::file_size(path_) + (1 << 20));
  while (append_chunk(text)) {
  }
}

std::string read_text_file(const fs::path& path, std::size_t limit_bytes) {
  std::string text;
  TextFile(path, limit_bytes).append_rest(text);
  return text;
}

std::string read_start(const fs::path& path, std::size_t most_bytes) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw usage_error("cannot read {}: {}", path.string(), errno_text());
  std::string start(most_bytes, '\0');
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  return std::string(without_byte_order_mark(start));
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view take_line(std::string_view& text) {
  // find() is memchr. It looks at a piece at a time, since a file may lack either character.
  constexpr std::size_t kPieceBytes = 512;
  std::size_t end = 0;
  for (std::size_t found = kPieceBytes; found == kPieceBytes; end += found) {
    const std::string_view piece = text.substr(end, kPieceBytes);
    found = std::min({piece.find('\n'), piece.find('\r'), piece.size()});
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored) ||
         fs::weakly_canonical(fs::absolute(one), ignored) ==
             fs::weakly_canonical(fs::absolute(other), ignored);
}

void require_replaceable(const fs::path& path) {
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  if (exists && !fs::is_regular_file(path)) {
    throw usage_error("cannot write {}: it is not a plain file", path.string());
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(path), ignored).parent_path() / "";
  if (access(folder.c_str(), W_OK) != 0 || (exists && access(path.c_str(), W_OK) != 0)) {
    throw usage_error("cannot write {}: {}", path.string(), errno_text());
  }
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  // Processes on two hosts may have the same id, so the draft's name is random.
  const fs::path draft = fmt::format("{}.{:08x}.part", target.string(), std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), "wxe");
  if (file != nullptr) copy_permissions(target, fileno(file));
  // On the disk before the rename, or a crash could leave an empty file under the name.
  const bool is_written = file != nullptr &&
                          std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                          std::fflush(file) == 0 && flush_to_disk(fileno(file));
  if (file == nullptr || std::fclose(file) != 0 || !is_written ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = errno_text();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw run_error("cannot write {}: {}", path.string(), cause);
  }
  flush_folder(target.parent_path());
}

void edit_file(const fs::path& path, const std::function<std::string(std::string_view)>& edit) {
  SharedFile file(path);
  file.with_lock([&] {
    const std::string text = file.read();
    try {
      file.replace(edit(without_byte_order_mark(text)));
    } catch (...) {
      std::error_code ignored;
      if (text.empty()) fs::remove(path, ignored);  // it was created only to be locked
      throw;
    }
  });
}

}  // namespace nbodymark
