#include "src/tune/libraries/open_mpi_file.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <sstream>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kOpenMpiHeading =
    "# Rules for Open MPI's tuned collectives, by nbodymark.\n"
    "# A rule is: from bytes, algorithm (0 is the default), fan-out, segment bytes.\n";

/// By their numbers in the file. The sweeps lack Alltoallw's, Exscan's and Scan's algorithms.
// clang-format off
constexpr auto kCollectivesById = std::to_array<std::string_view>({
    "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "", "barrier", "bcast", "",
    "gather", "", "reduce", "reduce_scatter", "reduce_scatter_block", "", "scatter"});
// clang-format on

std::size_t number_of(const Operation& operation) {
  return std::ranges::find(kCollectivesById, operation.name) - kCollectivesById.begin();
}

std::string block_text(int ranks, std::span<const TuningRule> rules) {
  constexpr const char* kDefault = "0 0 0";
  std::map<std::uint64_t, std::string> from_bytes{{0, kDefault}};
  for (const TuningRule& rule : rules) {
    const std::uint64_t blocks = rule.operation->total_blocks(ranks);
    const Algorithm& algorithm = rule.algorithm;
    from_bytes[rule.sizes ? blocks * rule.sizes->first_bytes : 0] =
        fmt::format("{} {} {} # {}", algorithm.number, algorithm.fan_out, algorithm.segment_bytes,
                    algorithm.name);
    if (rule.sizes) from_bytes[blocks * (rule.sizes->last_bytes + 1)] = kDefault;
  }
  std::string text = fmt::format("  {} {} # from ranks, and rules\n", ranks, from_bytes.size());
  for (const auto& [bytes, choice] : from_bytes) text += fmt::format("    {} {}\n", bytes, choice);
  return text;
}

/// Reads a file line by line. It checks only what it needs to go on, since its caller compares the
/// whole text with what the rules give.
class Reader {
 public:
  explicit Reader(std::string_view text) : lines_(filled_lines(text)) {
    std::erase_if(lines_, [](std::string_view line) { return line.starts_with('#'); });
  }

  std::vector<TuningRule> read() {
    for (std::uint64_t collectives = next<1>()[0]; collectives > 0; --collectives) {
      const auto [number, blocks] = next<2>();
      if (number >= kCollectivesById.size() || kCollectivesById[number].empty()) refuse_line();
      for (std::uint64_t block = 0; block < blocks; ++block)
        read_block(*find_operation(kCollectivesById[number]));
    }
    return rules_;
  }

 private:
  void read_block(const Operation& operation) {
    const auto [ranks, count] = next<2>();
    if (ranks == 0 || ranks >= INT_MAX) refuse_line();
    const std::uint64_t blocks = operation.total_blocks(static_cast<int>(ranks));
    bool is_open = false;  // the last rule holds until the next line
    for (std::uint64_t done = 0, previous_bytes = 0; done < count; ++done) {
      const auto [bytes, number, fan_out, segment_bytes] = next<4>();
      if (is_open && bytes < previous_bytes + blocks) refuse_line();
      if (is_open) rules_.back().sizes = {previous_bytes / blocks, bytes / blocks - 1};
      previous_bytes = bytes;
      is_open = number != 0;
      if (!is_open) continue;
      const std::string_view line = lines_[read_ - 1];
      rules_.push_back({&operation,
                        static_cast<int>(ranks),
                        std::nullopt,
                        {.name = std::string(trim(line.substr(line.find('#') + 1))),
                         .number = static_cast<int>(number),
                         .segment_bytes = static_cast<int>(segment_bytes),
                         .fan_out = static_cast<int>(fan_out)}});
    }
  }

  template <std::size_t kCount>
  std::array<std::uint64_t, kCount> next() {
    if (read_ == lines_.size()) throw usage_error("it is incomplete");
    std::istringstream line{std::string(lines_[read_++])};
    std::array<std::uint64_t, kCount> numbers{};
    for (std::uint64_t& number : numbers) {
      if (line >> std::ws; line.peek() == '-' || !(line >> number)) refuse_line();
    }
    return numbers;
  }

  [[noreturn]] void refuse_line() const { throw foreign_line(lines_[read_ - 1]); }

  std::vector<std::string_view> lines_;
  std::size_t read_ = 0;
  std::vector<TuningRule> rules_;
};

}  // namespace

bool is_open_mpi_collective(const Operation& operation) {
  return number_of(operation) < kCollectivesById.size();
}

std::string open_mpi_file_text(std::span<const TuningRule> rules) {
  const auto by_operation = grouped_by(rules, &TuningRule::operation);
  std::string text = fmt::format("{}{} # collectives\n", kOpenMpiHeading, by_operation.size());
  for (const std::span<const TuningRule> own : by_operation) {
    // A block holds from its number of ranks up, so the default follows each.
    std::map<int, std::span<const TuningRule>> blocks{{1, {}}};
    for (const std::span<const TuningRule> block : grouped_by(own, &TuningRule::ranks)) {
      blocks[block.front().ranks] = block;
      blocks.try_emplace(block.front().ranks + 1);
    }
    const Operation& operation = *own.front().operation;
    text += fmt::format("{} {} # {}, and its blocks\n", number_of(operation), blocks.size(),
                        operation.imb_name);
    for (const auto& [ranks, block] : blocks) text += block_text(ranks, block);
  }
  return text;
}

std::vector<TuningRule> read_open_mpi_file(std::string_view text) {
  std::vector<TuningRule> rules = Reader(text).read();
  require_same_lines(text, open_mpi_file_text(rules));
  return rules;
}

}  // namespace nbodymark
