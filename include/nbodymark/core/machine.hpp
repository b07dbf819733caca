#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace nbodymark {

/// The first line of a /proc or /sys file, if it can be read.
std::optional<std::string> first_line(const std::filesystem::path& file);

/// The value of the first "key: value" line of such a file.
std::optional<std::string> keyed_value(const std::filesystem::path& file, std::string_view key);

std::string cpu_model();

/// The memory that the job can still allocate: the host's free memory, or less under a cgroup
/// limit.
double available_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace nbodymark
