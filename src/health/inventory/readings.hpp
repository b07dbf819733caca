#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nbodymark/diagnose/inventory_items.hpp"

// What a host says of itself. In every function, `sysfs` stands for /sys.
namespace nbodymark::inventory {

namespace fs = std::filesystem;

/// By part and item.
using Readings = std::map<std::pair<std::string, std::string>, std::string>;

/// Each function leaves out a value that could not be read.
struct Snapshot {
  void set(const std::string& part, Name item, const std::optional<std::string>& text);
  void set(const std::string& part, Name item, std::optional<double> value, Name unit = "");
  void count(const std::string& part, Name item, std::optional<double> value);

  Readings settings;
  Readings counters;
};

void read_host(const fs::path& sysfs, Snapshot& snapshot);
void read_ports(const fs::path& sysfs, Snapshot& snapshot);

/// The bytes that each port or interface has sent and received, the virtual ones included.
std::map<std::string, double> read_traffic(const fs::path& sysfs);

/// Nothing where the base clock is unknown, or where Linux does not measure the current one.
std::optional<double> base_clock_mhz(const fs::path& sysfs, int cpu);
/// Keeps the calling thread busy for 0.3 s, and reads the clock of `cpu`, on which it must run.
std::optional<double> loaded_clock_mhz(const fs::path& sysfs, int cpu);

/// The entries of a folder whose names are `prefix` and a number, or all if there is no prefix.
std::set<fs::path> list_folder(const fs::path& folder, std::string_view prefix = "");
/// The number with which a file begins.
std::optional<double> read_number(const fs::path& file);
/// The sum of those that can be read.
std::optional<double> read_sum(const std::vector<fs::path>& files);

}  // namespace nbodymark::inventory
