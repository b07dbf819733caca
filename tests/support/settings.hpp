#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What CMake knows of the build.
namespace nbodymark::test {

std::filesystem::path build_folder();
std::filesystem::path source_folder();
std::filesystem::path shared_data_folder();

/// The words that start `program` on that many ranks, from CMake's MPIEXEC_* variables. The
/// environment's MPIEXEC replaces the launcher, for tests that were moved to another machine.
std::vector<std::string> launch_words(int ranks, const std::string& program);

}  // namespace nbodymark::test
