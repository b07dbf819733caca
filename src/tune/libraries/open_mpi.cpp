// Open MPI's `tuned` component: which of its algorithms a rule may name, and when it follows rules.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "nbodymark/core/names.hpp"
#include "src/tune/libraries/open_mpi_file.hpp"
#include "src/tune/mpi_t/control_variables.hpp"

namespace nbodymark {
namespace {

constexpr int kSegmentBytes = 32 << 10;

constexpr std::string_view kReorders = "may be wrong for a non-commutative operation";
/// coll_tuned_decision_dynamic.c takes a call's size from the send count and type, even in place
/// and away from Scatter's root. Ranks then disagree on the rule, or crash on an unset datatype.
constexpr std::string_view kReadsIgnoredArguments =
    "would make Open MPI read a send type that MPI lets a rank leave unset";

/// A rule can test only the size and the number of ranks, so it may name only an algorithm that is
/// right for all other arguments. tests/sweep/legal_calls.cpp tries those that are listed as safe.
struct Collective {
  std::string_view name;
  std::string_view safe;
  std::string_view fault_of_others;
  std::string_view segmented;  ///< timed in segments too
  std::string_view composed;   ///< of other collectives, which follow their own rules
};

// clang-format off
constexpr auto kCollectives = std::to_array<Collective>({
    {"allgather", "", kReadsIgnoredArguments},
    {"allgatherv", "", kReadsIgnoredArguments},
    {"allreduce", "basic_linear nonoverlapping recursive_doubling rabenseifner", kReorders,
     "segmented_ring", "nonoverlapping"},
    {"alltoall", "", kReadsIgnoredArguments},
    {"alltoallv", "basic_linear pairwise", kUnknown},
    {"barrier", "linear double_ring recursive_doubling bruck two_proc tree", kUnknown},
    {"bcast", "basic_linear chain pipeline binary_tree binomial knomial", kCutsByCount,
     "chain pipeline split_binary_tree binary_tree"},
    {"gather", "", kReadsIgnoredArguments},
    {"reduce", "linear in-order_binary rabenseifner", kReorders, "in-order_binary"},
    {"reduce_scatter", "non-overlapping butterfly", kReorders, "", "non-overlapping"},
    {"reduce_scatter_block", "basic_linear recursive_doubling recursive_halving butterfly", kReorders,
     "", "basic_linear"},
    {"scatter", "", kReadsIgnoredArguments},
});
// clang-format on

const Collective& collective_of(const Operation& operation) {
  return row_named(kCollectives, operation.name, "Open MPI");
}

std::string open_mpi_variable(std::string_view collective, std::string_view ending = "") {
  return fmt::format("coll_tuned_{}_algorithm{}", collective, ending);
}

/// Segments are counted in elements, on which only the ranks of a reduction must agree.
std::string open_mpi_fault(const Operation& operation, std::string_view name, int segment_bytes) {
  const Collective& collective = collective_of(operation);
  const bool is_safe = is_among(name, collective.safe) && (segment_bytes == 0 || operation.reduces);
  return std::string(is_safe ? "" : collective.fault_of_others);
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
  OpenMpi() : priority_(variables_.number("coll_tuned_priority").value_or(-1)) {
    // That of `cuda`, which is `accelerator` in version 6, and which the jobs' hosts may have.
    constexpr int kStagingPriority = 78;
    if (priority_ < 0 || variables_.number("coll_tuned_use_dynamic_rules") != 1)
      throw usage_error("its component `tuned` is left out, or may not use dynamic rules");
    if (priority_ >= variables_.number("coll_cuda_priority").value_or(kStagingPriority)) {
      throw usage_error(
          "with coll_tuned_priority={}, `tuned` comes before the component that stages GPU "
          "buffers, "
          "so reductions on them would crash. Unset it, and leave other components out with "
          "OMPI_MCA_coll=^han,hcoll,ucc",
          priority_);
    }
    if (!variables_.text("coll_tuned_dynamic_rules_filename").empty())
      throw usage_error("a rules file is in force; unset coll_tuned_dynamic_rules_filename");
    for (const Collective& collective : kCollectives) {
      if (variables_.number(open_mpi_variable(collective.name)).value_or(0) != 0)
        throw usage_error("an algorithm is forced; unset {}", open_mpi_variable(collective.name));
    }
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int ranks) const override {
    // Allgatherv's is read-only in 4.1.4.
    if (!is_open_mpi_collective(operation) ||
        !variables_.is_writable(open_mpi_variable(operation.name)))
      return {};
    const Collective& collective = collective_of(operation);
    // Only chains have a fan-out, and they are timed with this one.
    const int fan_out =
        variables_.number(open_mpi_variable(operation.name, "_chain_fanout")).value_or(0);
    std::vector<Algorithm> all;
    for (const auto& [number, name] : variables_.named_values(open_mpi_variable(operation.name))) {
      if (number == 0) continue;
      // Allgatherv has an algorithm by the name that the rows give the library's own choice.
      Algorithm algorithm{.name = name == "default" ? "basic_default" : name,
                          .number = number,
                          .unfit = open_mpi_fault(operation, name, 0),
                          .fan_out = fan_out};
      if (is_among(name, collective.composed))
        algorithm.warning = "calls other collectives, and was timed without their rules";
      all.push_back(algorithm);
      if (!is_among(name, collective.segmented)) continue;
      algorithm.name = fmt::format("{}/{}K", name, kSegmentBytes >> 10);
      algorithm.segment_bytes = kSegmentBytes;
      algorithm.unfit = open_mpi_fault(operation, name, kSegmentBytes);
      all.push_back(algorithm);
    }
    std::erase_if(all, [&](const Algorithm& one) { return is_replaced(operation, one, ranks); });
    return all;
  }

  [[nodiscard]] std::string skip_reason(const Operation& operation, int ranks,
                                        int hosts) const override {
    // han turns itself off on one host, and with one rank on each host.
    const bool is_hans = hosts > 1 && ranks > hosts &&
                         variables_.number(fmt::format(
                             "coll_han_{}_dynamic_global_communicator_module", operation.name));
    std::vector<std::string> ahead;
    for (const std::string_view other : split("han hcoll ucc adapt sm xhc acoll basic", ' ')) {
      if ((other != "han" || is_hans) &&
          variables_.number(fmt::format("coll_{}_enable", other)) != 0 &&
          variables_.number(fmt::format("coll_{}_priority", other)) > priority_)
        ahead.emplace_back(other);
    }
    if (ahead.empty()) return "";
    const std::string chosen = variables_.text("coll");
    return fmt::format(
        "Open MPI prefers `{0}` to `tuned`, whose rules would do nothing. Set OMPI_MCA_coll={1}{0} "
        "to tune without it, and then compare a sweep with the file against one with no settings",
        join(ahead, ","), chosen.starts_with('^') ? chosen + ',' : "^");
  }

  /// Open MPI gives Alltoallv and Barrier the size 0.
  [[nodiscard]] bool has_ranges(const Operation& operation) const override {
    return !is_among(operation.name, "alltoallv barrier");
  }

  /// A communicator keeps the values that it was made with.
  Candidate connect(SweepBackendKind& kind, const Communicator& team, const Operation& operation,
                    const Algorithm& algorithm) override {
    const std::string segment = open_mpi_variable(operation.name, "_segmentsize");
    const bool has_segments = variables_.number(segment).has_value();
    const int default_bytes =
        has_segments ? variables_.exchange(segment, algorithm.segment_bytes) : 0;
    variables_.exchange(open_mpi_variable(operation.name), algorithm.number);
    Candidate candidate = connect_candidate(algorithm.name, kind, team);
    variables_.exchange(open_mpi_variable(operation.name), 0);
    if (has_segments) variables_.exchange(segment, default_bytes);
    return candidate;
  }

  [[nodiscard]] std::string file_text(std::span<const TuningRule> rules) const override {
    return open_mpi_file_text(rules);
  }

  [[nodiscard]] std::vector<TuningRule> rules_in(std::string_view text) const override {
    std::vector<TuningRule> rules = read_open_mpi_file(text);
    for (TuningRule& rule : rules) {
      Algorithm& algorithm = rule.algorithm;
      algorithm.unfit = kUnknown;
      for (const auto& [number, name] :
           variables_.named_values(open_mpi_variable(rule.operation->name))) {
        if (number == algorithm.number)
          algorithm.unfit = open_mpi_fault(*rule.operation, name, algorithm.segment_bytes);
      }
    }
    return rules;
  }

  [[nodiscard]] bool affects_algorithms(std::string_view variable) const override {
    return variable == "OMPI_MCA_coll" ||
           (variable.starts_with("OMPI_MCA_coll_tuned_") && !variable.ends_with("_verbose") &&
            variable.find("dynamic_rules") == std::string_view::npos) ||
           (variable.starts_with("OMPI_MCA_coll_") &&
            (variable.ends_with("_enable") || variable.ends_with("_priority")));
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const TuningRule> /*rules*/) const override {
    return {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"},
            {"OMPI_MCA_coll_tuned_dynamic_rules_filename", path}};
  }

 private:
  ControlVariables variables_;
  int priority_;
};

}  // namespace

// Without it, Open MPI takes a forced algorithm and ignores it.
void prepare_open_mpi() { setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1); }

std::unique_ptr<Library> open_open_mpi() { return std::make_unique<OpenMpi>(); }

}  // namespace nbodymark
