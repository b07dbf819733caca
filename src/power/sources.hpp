#pragma once

#include "nbodymark/power/sensor.hpp"

namespace nbodymark {

/// The zones whose names begin with `zone_name`: "package" or "dram".
Source rapl_source(const std::filesystem::path& sysfs, std::string_view zone_name);
/// `counter` is a file's name, in which # stands for an optional digit.
Source cray_source(const std::filesystem::path& sysfs, std::string_view counter);
Source acpi_source(const std::filesystem::path& sysfs);

}  // namespace nbodymark
