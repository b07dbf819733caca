// Open MPI's `tuned` component, and its rules file in the plain form that 4 and 5 both read.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>

#include "nbodymark/core/names.hpp"
#include "src/sweep/tuning/libraries/library.hpp"
#include "src/sweep/tuning/mpi_t/control_variables.hpp"

namespace nbodymark {
namespace {

constexpr int kSegmentBytes = 32 << 10;

struct Collective {
  std::string_view name;
  int id;  ///< in the file
  /// Gather and Scatter go by each rank's own send count, which may be 0, and Allgatherv by its
  /// send type. Ranks would then pick different algorithms.
  bool has_ranges = true;
  /// The algorithms that are right for a non-commutative operation, which a rule cannot test.
  std::string_view keep_order;
  std::string_view segmented;  ///< timed in segments too
  std::string_view composed;   ///< of other collectives, which follow their own rules
};

// clang-format off
constexpr auto kCollectives = std::to_array<Collective>({
    {"allgather", 0},
    {"allgatherv", 1, false},
    {"allreduce", 2, true, "basic_linear nonoverlapping recursive_doubling rabenseifner", "segmented_ring",
     "nonoverlapping"},
    {"alltoall", 3},
    {"alltoallv", 4, false},
    {"barrier", 6, false},
    {"bcast", 7, true, "", "chain pipeline split_binary_tree binary_tree"},
    {"gather", 9, false},
    {"reduce", 11, true, "linear in-order_binary rabenseifner", "in-order_binary"},
    {"reduce_scatter", 12, true, "non-overlapping butterfly", "", "non-overlapping"},
    {"reduce_scatter_block", 13, true, "basic_linear recursive_doubling recursive_halving butterfly", "",
     "basic_linear"},
    {"scatter", 15, false},
});
// clang-format on

const Collective* find_collective(const Operation& operation) {
  const auto* found = std::ranges::find(kCollectives, operation.name, &Collective::name);
  return found == kCollectives.end() ? nullptr : found;
}

std::string variable_of(std::string_view collective, std::string_view ending = "") {
  return fmt::format("coll_tuned_{}_algorithm{}", collective, ending);
}

/// These cut a Bcast by each rank's own count of elements.
bool cuts_by_count(const Algorithm& algorithm) {
  return algorithm.segment_bytes > 0 ||
         is_among(algorithm.name, "split_binary_tree scatter_allgather scatter_allgather_ring");
}

/// Open MPI then runs another one without a word, whose times would bear this one's name.
bool is_replaced(const Operation& operation, const Algorithm& algorithm, int ranks) {
  if (algorithm.name == "neighbor") return ranks % 2 != 0;
  if (algorithm.name == "segmented_ring") return algorithm.segment_bytes == 0;
  return operation.name == "allgather" && algorithm.name == "recursive_doubling" &&
         !std::has_single_bit<unsigned>(ranks);
}

class OpenMpi final : public Library {
 public:
  explicit OpenMpi(int hosts) {
    const std::optional<int> priority = variables_.number("coll_tuned_priority");
    if (!priority || *priority < 0 || variables_.number("coll_tuned_use_dynamic_rules") != 1)
      throw usage_error("its component `tuned` is left out, or may not use dynamic rules");
    if (!variables_.text("coll_tuned_dynamic_rules_filename").empty())
      throw usage_error("a rules file is in force; unset coll_tuned_dynamic_rules_filename");
    for (const Collective& collective : kCollectives) {
      if (variables_.number(variable_of(collective.name)).value_or(0) != 0)
        throw usage_error("an algorithm is forced; unset {}", variable_of(collective.name));
    }
    for (const std::string_view other : split("han hcoll ucc adapt sm xhc acoll basic", ' ')) {
      if ((other == "han" && hosts == 1) ||
          variables_.number(fmt::format("coll_{}_enable", other)) == 0 ||
          variables_.number(fmt::format("coll_{}_priority", other)) <= priority)
        continue;
      throw usage_error(
          "its component `{0}` comes before `tuned`, whose rules would do nothing. Set "
          "OMPI_MCA_coll_tuned_priority=100 to tune without `{0}`, and then compare a sweep with "
          "the file against one with no settings",
          other);
    }
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int ranks) const override {
    const Collective* collective = find_collective(operation);
    // Allgatherv's is read-only in 4.1.4.
    if (collective == nullptr || !variables_.is_writable(variable_of(operation.name))) return {};
    std::vector<Algorithm> all;
    for (auto [number, name] : variables_.named_values(variable_of(operation.name))) {
      if (number == 0) continue;
      const std::string unfit = operation.reduces && !is_among(name, collective->keep_order)
                                    ? "may be wrong for a non-commutative operation"
                                    : "";
      // Allgatherv has an algorithm by the name that the rows give the library's own choice.
      all.push_back({name == "default" ? "basic_default" : name, number, 0, unfit});
      if (is_among(name, collective->segmented))
        all.push_back(
            {fmt::format("{}/{}K", name, kSegmentBytes >> 10), number, kSegmentBytes, unfit});
    }
    std::erase_if(all, [&](const Algorithm& one) { return is_replaced(operation, one, ranks); });
    for (Algorithm& algorithm : all) {
      if (is_among(algorithm.name, collective->composed))
        algorithm.warning = "calls other collectives, and was timed without their rules";
      if (operation.name == "bcast" && cuts_by_count(algorithm))
        algorithm.warning = "needs every rank to pass the same count and datatype";
    }
    return all;
  }

  [[nodiscard]] bool has_ranges(const Operation& operation) const override {
    return find_collective(operation)->has_ranges;
  }

  /// A communicator keeps the values that it was made with.
  Candidate connect(FabricKind& kind, const Communicator& team, const Operation& operation,
                    const Algorithm& algorithm) override {
    const std::string segment = variable_of(operation.name, "_segmentsize");
    const bool has_segments = variables_.number(segment).has_value();
    const int usual_bytes =
        has_segments ? variables_.exchange(segment, algorithm.segment_bytes) : 0;
    variables_.exchange(variable_of(operation.name), algorithm.number);
    Candidate candidate = connect_candidate(algorithm.name, kind, team);
    variables_.exchange(variable_of(operation.name), 0);
    if (has_segments) variables_.exchange(segment, usual_bytes);
    return candidate;
  }

  [[nodiscard]] std::string file_text(std::span<const Rule> rules) const override {
    const auto by_operation = grouped_by(rules, &Rule::operation);
    std::string text = fmt::format(
        "# Rules for Open MPI's tuned collectives, by nbodymark.\n"
        "# A rule is: from bytes, algorithm (0 is the default), fan-out, segment bytes.\n"
        "{} # collectives\n",
        by_operation.size());
    for (const std::span<const Rule> own : by_operation) {
      // A block holds from its number of ranks up, so the default follows each.
      std::map<int, std::span<const Rule>> blocks{{1, {}}};
      for (const std::span<const Rule> block : grouped_by(own, &Rule::ranks)) {
        blocks[block.front().ranks] = block;
        blocks.try_emplace(block.front().ranks + 1);
      }
      const Operation& operation = *own.front().operation;
      text += fmt::format("{} {} # {}, and its blocks\n", find_collective(operation)->id,
                          blocks.size(), operation.imb_name);
      for (const auto& [ranks, block] : blocks) text += block_text(ranks, block);
    }
    return text;
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const Rule> /*rules*/) const override {
    Settings all{{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"},
                 {"OMPI_MCA_coll_tuned_dynamic_rules_filename", path}};
    for (const char* name : {"OMPI_MCA_coll_tuned_priority", "OMPI_MCA_coll"}) {
      if (const auto value = environment_variable(name)) all.emplace_back(name, *value);
    }
    return all;
  }

 private:
  [[nodiscard]] std::string block_text(int ranks, std::span<const Rule> rules) const {
    constexpr const char* kUsual = "0 0 0";
    std::map<std::uint64_t, std::string> from_bytes{{0, kUsual}};
    for (const Rule& rule : rules) {
      const std::uint64_t blocks = rule.operation->total_blocks(ranks);
      // Only chains have a fan-out, and they were timed with this one.
      const int fan_out =
          variables_.number(variable_of(rule.operation->name, "_chain_fanout")).value_or(0);
      from_bytes[rule.sizes ? blocks * rule.sizes->first_bytes : 0] =
          fmt::format("{} {} {} # {}", rule.algorithm.number, fan_out, rule.algorithm.segment_bytes,
                      rule.algorithm.name);
      if (rule.sizes) from_bytes[blocks * (rule.sizes->last_bytes + 1)] = kUsual;
    }
    std::string text = fmt::format("  {} {} # from ranks, and rules\n", ranks, from_bytes.size());
    for (const auto& [bytes, choice] : from_bytes)
      text += fmt::format("    {} {}\n", bytes, choice);
    return text;
  }

  ControlVariables variables_;
};

}  // namespace

// Without it, Open MPI takes a forced algorithm and ignores it.
void prepare_open_mpi() { setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1); }

std::unique_ptr<Library> open_open_mpi(int hosts) { return std::make_unique<OpenMpi>(hosts); }

}  // namespace nbodymark
