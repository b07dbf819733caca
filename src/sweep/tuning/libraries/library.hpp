#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "src/sweep/tuning/switchboard.hpp"

namespace nbodymark {

struct Algorithm {
  std::string name;
  int number = 0;  ///< the library's
  int segment_bytes = 0;
  std::string unfit;         ///< why no file may name it, though it is timed; empty if one may
  std::string warning;       ///< for the user of a file that does
  bool is_fallback = false;  ///< see TuningField
};

struct BlockSizes {
  std::uint64_t first_bytes;
  std::uint64_t last_bytes;
};

/// One algorithm for one operation on exactly that many ranks.
struct Rule {
  const Operation* operation;
  int ranks;
  int hosts;
  std::optional<BlockSizes> sizes;  ///< or else all
  Algorithm algorithm;
};

/// Environment variables, and their values.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// A library whose algorithms can be switched within a launch. Each is one file.
class Library {
 public:
  virtual ~Library() = default;

  /// None if they cannot be switched, or its file cannot choose one.
  [[nodiscard]] virtual std::vector<Algorithm> algorithms(const Operation& operation,
                                                          int ranks) const = 0;
  /// Whether all ranks of a legal call see the same size, so that a rule may go by it.
  [[nodiscard]] virtual bool has_ranges(const Operation& operation) const = 0;
  /// Collective.
  virtual Candidate connect(FabricKind& kind, const Communicator& team, const Operation& operation,
                            const Algorithm& algorithm) = 0;

  /// An operation's rules adjoin, and ascend by ranks and then size.
  [[nodiscard]] virtual std::string file_text(std::span<const Rule> rules) const = 0;
  /// What switches that file on.
  [[nodiscard]] virtual Settings settings(const std::string& path,
                                          std::span<const Rule> rules) const = 0;
};

/// Before MPI_Init, for a launch that will tune that transport.
void prepare_tuning(std::string_view transport, const std::filesystem::path& file);

/// That of the transport. Throws a usage error that says why, if it cannot be tuned in this launch.
std::unique_ptr<Library> open_library(std::string_view transport, int hosts);

// What those two choose from.
void prepare_open_mpi();
std::unique_ptr<Library> open_open_mpi(int hosts);
std::unique_ptr<Library> open_mpich();
std::unique_ptr<Library> open_nccl();

/// The runs of neighbours that have the same `key`, such as &Rule::ranks.
template <class Key>
std::vector<std::span<const Rule>> grouped_by(std::span<const Rule> rules, Key Rule::* key) {
  std::vector<std::span<const Rule>> groups;
  for (std::size_t first = 0, next = 1; next <= rules.size(); ++next) {
    if (next < rules.size() && rules[next].*key == rules[first].*key) continue;
    groups.push_back(rules.subspan(first, next - first));
    first = next;
  }
  return groups;
}

}  // namespace nbodymark
