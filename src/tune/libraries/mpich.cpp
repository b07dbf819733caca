// MPICH 4's algorithm variables.

#include <algorithm>
#include <bit>

#include "nbodymark/core/names.hpp"
#include "src/tune/libraries/mpich_file.hpp"
#include "src/tune/mpi_t/control_variables.hpp"

namespace nbodymark {
namespace {

constexpr const char* kFileVariable = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE";

std::string mpich_variable(const Operation& operation, std::string_view ending) {
  std::string name(operation.name);
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return fmt::format("MPIR_CVAR_{}_{}", name, ending);
}

/// By number, which shifts between releases; null for one that is new. The description lists them
/// as "name - text", with nothing between one's text and the next name.
std::vector<const MpichAlgorithm*> listed_in(std::string_view description) {
  std::vector<const MpichAlgorithm*> listed;
  for (auto dash = description.find(" - "); dash != std::string_view::npos;
       dash = description.find(" - ", dash + 1)) {
    const std::string_view before = trim(description.substr(0, dash));
    const MpichAlgorithm*& found = listed.emplace_back();
    for (const MpichAlgorithm& known : kMpichAlgorithms) {
      if (before.ends_with(known.name) && !before.ends_with(fmt::format("_{}", known.name)))
        found = &known;
    }
  }
  return listed;
}

/// Why no file may name it, since none of MPICH's tests can keep it from the calls that it fails.
std::string mpich_fault(const Operation& operation, const MpichAlgorithm& algorithm) {
  if (algorithm.needs == "parameters") return "takes parameters of its own";
  if (algorithm.name == "noncommutative") return "overruns its buffers if a datatype has gaps";
  if (algorithm.name == "ring" && operation.name == "allgatherv") return std::string(kCutsByCount);
  return "";
}

class Mpich final : public Library {
 public:
  Mpich() {
    constexpr int kPreferDevice = 0;
    constexpr int kRefuseFallback = 0;
    if (!variables_.text(kFileVariable).empty())
      throw usage_error("a tuning file is in force; unset {}", kFileVariable);
    if (variables_.number("MPIR_CVAR_DEVICE_COLLECTIVES") == kPreferDevice)
      throw usage_error(
          "its device's own collectives take priority; unset MPIR_CVAR_DEVICE_COLLECTIVES");
    if (variables_.number("MPIR_CVAR_COLLECTIVE_FALLBACK") == kRefuseFallback)
      throw usage_error(
          "an algorithm that does not apply to a call would fail; unset "
          "MPIR_CVAR_COLLECTIVE_FALLBACK");
    for (const MpichCollective& collective : kMpichCollectives) {
      const std::string name = mpich_variable(*find_operation(collective.name), "INTRA_ALGORITHM");
      if (variables_.number(name).value_or(0) != 0)
        throw usage_error("an algorithm is forced; unset {}", name);
    }
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int ranks) const override {
    if (find_mpich_collective(operation) == nullptr) return {};
    const auto listed =
        listed_in(variables_.description(mpich_variable(operation, "INTRA_ALGORITHM")));
    std::vector<Algorithm> all;
    for (int number = 0; number < std::ssize(listed); ++number) {
      const MpichAlgorithm* known = listed[number];
      if (known == nullptr) {
        all.push_back({fmt::format("number_{}", number), number, 0, std::string(kUnknown)});
        continue;
      }
      const bool needs_power_of_two =
          known->name == "noncommutative" ||
          (known->name == "recursive_doubling" && operation.name.starts_with("allgather"));
      if (known->needs == "in_place" ||
          (needs_power_of_two && !std::has_single_bit<unsigned>(ranks)))
        continue;
      all.push_back({.name = std::string(known->name),
                     .number = number,
                     .unfit = mpich_fault(operation, *known),
                     .is_fallback = number == 0});
    }
    return all;
  }

  [[nodiscard]] bool has_ranges(const Operation& operation) const override {
    return !find_mpich_collective(operation)->size_key.empty();
  }

  /// A value holds from the next call, on every communicator. The device's own collective would
  /// take over, so it is off; "auto" is then the built-in tree alone.
  Candidate connect(SweepBackendKind& kind, const Communicator& team, const Operation& operation,
                    const Algorithm& algorithm) override {
    Candidate candidate = connect_candidate(algorithm.name, kind, team);
    const std::string device = mpich_variable(operation, "DEVICE_COLLECTIVE");
    candidate.set_active = [this, device, default_value = variables_.number(device).value_or(1),
                            choice = mpich_variable(operation, "INTRA_ALGORITHM"),
                            number = algorithm.number](bool on) {
      variables_.exchange(device, on ? 0 : default_value);
      variables_.exchange(choice, on ? number : 0);
    };
    return candidate;
  }

  [[nodiscard]] std::string file_text(std::span<const TuningRule> rules) const override {
    return mpich_file_text(built_in_, rules);
  }

  [[nodiscard]] std::vector<TuningRule> rules_in(std::string_view text) const override {
    std::vector<TuningRule> rules = read_mpich_file(built_in_, text);
    for (TuningRule& rule : rules) {
      const std::vector<Algorithm> offered = algorithms(*rule.operation, rule.ranks);
      const auto found = std::ranges::find(offered, rule.algorithm.name, &Algorithm::name);
      rule.algorithm.unfit = kUnknown;
      if (found != offered.end()) rule.algorithm = *found;
    }
    return rules;
  }

  [[nodiscard]] bool allows_comments() const override { return false; }

  /// MPICH takes each variable under three prefixes. An I begins the non-blocking form's name.
  [[nodiscard]] bool affects_algorithms(std::string_view variable) const override {
    const std::string name = lower_case(variable);
    if (!name.starts_with("mpir_") && !name.starts_with("mpich_")) return false;
    const auto has = [&](const std::string& part) { return name.find(part) != std::string::npos; };
    return has("_coll") || std::ranges::any_of(kMpichCollectives, [&](const MpichCollective& one) {
             return has(fmt::format("_{}_", one.name)) || has(fmt::format("_i{}_", one.name));
           });
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const TuningRule> rules) const override {
    Settings all{{kFileVariable, path}};
    for (const std::span<const TuningRule> own : grouped_by(rules, &TuningRule::operation))
      all.emplace(mpich_variable(*own.front().operation, "DEVICE_COLLECTIVE"), "0");
    return all;
  }

 private:
  ControlVariables variables_;
  std::string built_in_ = mpich_built_in_choices();
};

}  // namespace

std::unique_ptr<Library> open_mpich() { return std::make_unique<Mpich>(); }

}  // namespace nbodymark
