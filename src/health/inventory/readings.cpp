#include "src/health/inventory/readings.hpp"

#include <fmt/format.h>

#include <fstream>

#include "nbodymark/core/text.hpp"

namespace nbodymark::inventory {

void Snapshot::set(const std::string& part, Name item, const std::optional<std::string>& text) {
  if (text && !trim(*text).empty()) settings[{part, std::string(item)}] = trim(*text);
}

void Snapshot::set(const std::string& part, Name item, std::optional<double> value, Name unit) {
  if (value) set(part, item, fmt::format("{:g} {}", *value, unit));
}

void Snapshot::count(const std::string& part, Name item, std::optional<double> value) {
  if (value) counters[{part, std::string(item)}] = fmt::format("{:.0f}", *value);
}

std::set<fs::path> list_folder(const fs::path& folder, std::string_view prefix) {
  std::error_code ignored;
  std::set<fs::path> entries{fs::directory_iterator(folder, ignored), fs::directory_iterator()};
  std::erase_if(entries, [&](const fs::path& entry) {
    const std::string name = entry.filename();
    return !prefix.empty() &&
           (!name.starts_with(prefix) || name == prefix ||
            name.find_first_not_of("0123456789", prefix.size()) != std::string::npos);
  });
  return entries;
}

std::optional<double> read_number(const fs::path& file) {
  double value = 0;
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

std::optional<double> read_sum(const std::vector<fs::path>& files) {
  std::optional<double> sum;
  for (const fs::path& file : files) {
    if (const auto value = read_number(file)) sum = sum.value_or(0) + *value;
  }
  return sum;
}

}  // namespace nbodymark::inventory
