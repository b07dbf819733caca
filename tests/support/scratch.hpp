#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/csv.hpp"

namespace nbodymark::test {

using testing::HasSubstr;
using testing::Not;

struct Outcome {
  int exit_code;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// For EXPECT_TRUE: the exit code is `code`, and stderr holds `message`.
testing::AssertionResult exits(const Outcome& outcome, int code, const std::string& message = "");

/// For runs that compare real times on shared cores, which may well differ: the exit code is 3 if
/// stdout has `finding`, and otherwise 0.
inline testing::AssertionResult exits_as_it_found(const Outcome& outcome,
                                                  const std::string& finding) {
  return exits(outcome, outcome.out.find(finding) == std::string::npos ? 0 : 3);
}

std::size_t count_of(const std::string& text, const std::string& part);

/// The message of the Error that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

/// A temporary folder, and programs run in it.
class Scratch : public testing::Test {
 protected:
  Scratch();
  ~Scratch() override;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] bool exists(const std::string& name) const;
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] Rows rows(const std::string& name = "results.csv") const;

  /// Runs a shell command line.
  [[nodiscard]] Outcome shell(const std::string& command) const;

  /// `command` is a program of this build, as in "nbodymark", and its arguments as typed in a
  /// shell. With `ranks` 0 it starts without a launcher.
  [[nodiscard]] std::string command_line(int ranks, const std::string& command) const;
  [[nodiscard]] Outcome run(int ranks, const std::string& command) const {
    return shell(command_line(ranks, command));
  }

  /// NAME=VALUE words for the ranks of later runs.
  std::string environment;

 private:
  std::filesystem::path folder_;
};

/// Reads other people's files, and is skipped where they are absent.
class SharedData : public Scratch {
 protected:
  void SetUp() override;
  static std::string data(const std::string& name);
};

/// A test that runs on each of the usual numbers of ranks.
class OnRanks : public Scratch, public testing::WithParamInterface<int> {};

#define NBODYMARK_ON_USUAL_RANKS(suite)                               \
  INSTANTIATE_TEST_SUITE_P(Ranks, suite, testing::Values(1, 2, 3, 5), \
                           testing::PrintToStringParamName())

}  // namespace nbodymark::test
