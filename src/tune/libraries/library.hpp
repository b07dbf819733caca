#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/tune/multiplexer.hpp"

namespace nbodymark {

struct Algorithm {
  std::string name;
  int number = 0;  ///< the library's
  int segment_bytes = 0;
  std::string unfit;         ///< why no file may name it, though it is timed; empty if one may
  std::string warning;       ///< shown if a file names it
  bool is_fallback = false;  ///< see TuningField
  int fan_out = 0;
};

// Values of Algorithm::unfit that several libraries share.
inline constexpr std::string_view kCutsByCount =
    "fails if ranks describe the message with different counts and datatypes";
inline constexpr std::string_view kUnknown = "is not known to be right for every legal call";

struct BlockSizes {
  std::uint64_t first_bytes;
  std::uint64_t last_bytes;
};

/// One algorithm for one operation on exactly that many ranks.
struct TuningRule {
  const Operation* operation;
  int ranks;
  std::optional<BlockSizes> sizes;  ///< or else all
  Algorithm algorithm;
};

/// Environment variables, and their values.
using Settings = std::map<std::string, std::string>;

/// A library whose algorithms can be switched within a run. Each library has its own file.
class Library {
 public:
  virtual ~Library() = default;

  /// Empty if the algorithms cannot be switched, or if a tuning file cannot choose one.
  [[nodiscard]] virtual std::vector<Algorithm> algorithms(const Operation& operation,
                                                          int ranks) const = 0;
  /// Why the library would not follow a rule on that many ranks and hosts; empty if it would.
  [[nodiscard]] virtual std::string skip_reason(const Operation& /*operation*/, int /*ranks*/,
                                                int /*hosts*/) const {
    return "";
  }
  /// Whether all ranks of a legal call see the same size, so that a rule may go by it.
  [[nodiscard]] virtual bool has_ranges(const Operation& operation) const = 0;
  /// Collective.
  virtual Candidate connect(SweepBackendKind& kind, const Communicator& team,
                            const Operation& operation, const Algorithm& algorithm) = 0;
  /// Collective. A candidate that follows a file with those rules, if the library can load one
  /// after it has started.
  virtual std::optional<Candidate> connect_by_file(SweepBackendKind& /*kind*/,
                                                   const Communicator& /*team*/,
                                                   std::span<const TuningRule> /*rules*/) {
    return std::nullopt;
  }

  /// Each operation's rules must be consecutive, and sorted by ranks and then by size.
  [[nodiscard]] virtual std::string file_text(std::span<const TuningRule> rules) const = 0;
  /// The inverse of file_text(), with `unfit` set as algorithms() would set it today. Throws a
  /// usage error if the text holds anything that file_text() would not write again.
  [[nodiscard]] virtual std::vector<TuningRule> rules_in(std::string_view text) const = 0;
  /// Whether a file may have lines that begin with '#'.
  [[nodiscard]] virtual bool allows_comments() const { return true; }
  /// Whether that environment variable changes which algorithm runs, or how it runs.
  [[nodiscard]] virtual bool affects_algorithms(std::string_view variable) const = 0;
  /// The environment variables that make the library use that file.
  [[nodiscard]] virtual Settings settings(const std::string& path,
                                          std::span<const TuningRule> rules) const = 0;
};

/// Call this before MPI_Init in a run that will tune that transport.
void prepare_tuning(std::string_view transport, const std::filesystem::path& file);

/// Opens the transport's library. Throws a usage error if it cannot be tuned in this run.
std::unique_ptr<Library> open_library(std::string_view transport);

// The two functions above dispatch to these.
void prepare_open_mpi();
std::unique_ptr<Library> open_open_mpi();
std::unique_ptr<Library> open_mpich();
std::unique_ptr<Library> open_nccl();

/// The lines that are not blank, without the blanks around them.
std::vector<std::string_view> filled_lines(std::string_view text);

/// The error for a line of a tuning file that someone else wrote.
Error foreign_line(std::string_view line);

/// Throws a usage error that quotes the first line of `text` that differs from `expected`.
void require_same_lines(std::string_view text, std::string_view expected);

/// Groups consecutive rules that have the same `key`, such as &TuningRule::ranks.
template <class Key>
std::vector<std::span<const TuningRule>> grouped_by(std::span<const TuningRule> rules,
                                                    Key TuningRule::* key) {
  std::vector<std::span<const TuningRule>> groups;
  for (std::size_t first = 0, next = 1; next <= rules.size(); ++next) {
    if (next < rules.size() && rules[next].*key == rules[first].*key) continue;
    groups.push_back(rules.subspan(first, next - first));
    first = next;
  }
  return groups;
}

}  // namespace nbodymark
