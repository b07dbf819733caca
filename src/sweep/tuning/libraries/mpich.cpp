// MPICH 4's algorithm variables, and its JSON tree of tests.

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <fstream>
#include <sstream>

#include "nbodymark/core/names.hpp"
#include "src/sweep/tuning/libraries/library.hpp"
#include "src/sweep/tuning/mpi_t/control_variables.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::ordered_json;  // MPICH tries an object's keys in order

constexpr const char* kFileVariable = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE";

struct Collective {
  std::string_view name;
  std::string_view size_key;  ///< empty if ranks may see different sizes, or none
};

// clang-format off
constexpr auto kCollectives = std::to_array<Collective>({
    {"allgather", "total_msg_size"}, {"allgatherv", "total_msg_size"}, {"allreduce", "avg_msg_size"},
    {"alltoall", "avg_msg_size"}, {"alltoallv", ""}, {"barrier", ""}, {"bcast", "avg_msg_size"},
    {"gather", ""}, {"reduce", "avg_msg_size"}, {"reduce_scatter", "total_msg_size"},
    {"reduce_scatter_block", "total_msg_size"}, {"scatter", ""}});

/// What a file must test before it names an algorithm: MPICH checks only one that is forced.
struct Known {
  std::string_view name;
  std::string_view needs;  ///< blank-separated; "commutative" counts for reductions alone
};

constexpr auto kKnown = std::to_array<Known>({
    {"auto", ""}, {"nb", ""}, {"binomial", ""}, {"brucks", ""}, {"dissemination", ""},
    {"scattered", ""}, {"recursive_doubling", ""}, {"scatter_ring_allgather", ""},
    {"scatter_recursive_doubling_allgather", ""}, {"smp", "parent commutative"},
    {"ring", "commutative"}, {"pairwise", "commutative"}, {"recursive_halving", "commutative"},
    {"reduce_scatter_allgather", "built_in count"}, {"reduce_scatter_gather", "built_in count"},
    {"noncommutative", "regular"}, {"pairwise_sendrecv_replace", "in_place"},
    {"tree", "parameters"}, {"pipelined_tree", "parameters"}, {"recexch", "parameters"},
    {"recexch_doubling", "parameters"}, {"recexch_halving", "parameters"},
    {"k_brucks", "parameters"}, {"k_dissemination", "parameters"},
    {"k_reduce_scatter_allgather", "parameters"}, {"recursive_multiplying", "parameters"}});
// clang-format on

const Collective* find_collective(const Operation& operation) {
  const auto* found = std::ranges::find(kCollectives, operation.name, &Collective::name);
  return found == kCollectives.end() ? nullptr : found;
}

std::string variable_of(const Operation& operation, std::string_view ending) {
  std::string name(operation.name);
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return fmt::format("MPIR_CVAR_{}_{}", name, ending);
}

/// By number, which shifts between releases; null for one that is new. The description lists them
/// as "name - text", with nothing between one's text and the next name.
std::vector<const Known*> listed_in(std::string_view description) {
  std::vector<const Known*> listed;
  for (auto dash = description.find(" - "); dash != std::string_view::npos;
       dash = description.find(" - ", dash + 1)) {
    const std::string_view before = trim(description.substr(0, dash));
    const Known*& found = listed.emplace_back();
    for (const Known& known : kKnown) {
      if (before.ends_with(known.name) && !before.ends_with(fmt::format("_{}", known.name)))
        found = &known;
    }
  }
  return listed;
}

/// A file replaces the whole tree, so ours starts from the one in the library that is running.
Json built_in_tree() {
  Dl_info library{};
  std::ostringstream bytes;
  if (dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &library) != 0)
    bytes << std::ifstream(library.dli_fname, std::ios::binary).rdbuf();
  const std::string image = std::move(bytes).str();
  for (auto at = image.find("{\"collective="); at != std::string::npos;
       at = image.find("{\"collective=", at + 1)) {
    const std::string_view text(image.c_str() + at);
    if (text.find("algorithm=MPIR_Bcast_intra") != std::string_view::npos && Json::accept(text))
      return Json::parse(text);
  }
  throw usage_error(
      "its built-in choices, which a file must repeat, are not in its shared library");
}

Json either(const char* test, const Json& then, const char* opposite, const Json& otherwise) {
  return {{test, then}, {opposite, otherwise}};
}

/// Unless it is there already, from the range before.
void add_test(Json& tests, const std::string& test, const Json& then) {
  if (!tests.contains(test)) tests[test] = then;
}

Json guarded_choice(const Rule& rule, const Json& usual) {
  const Operation& operation = *rule.operation;
  const std::string& name = rule.algorithm.name;
  if (rule.algorithm.is_fallback) return usual;
  Json choice{{fmt::format("algorithm=MPIR_{}_{}_{}", operation.imb_name,
                           name == "nb" ? "allcomm" : "intra", name),
               Json::object()}};
  const std::string_view needs = row_named(kKnown, name, "MPICH").needs;
  if (is_among("count", needs)) choice = either("count<pow2", usual, "count=any", choice);
  if (is_among("built_in", needs))
    choice = either("is_op_built_in=yes", choice, "is_op_built_in=no", usual);
  if (is_among("commutative", needs) && operation.reduces)
    choice = either("is_commutative=yes", choice, "is_commutative=no", usual);
  if (is_among("regular", needs) && operation.name == "reduce_scatter")
    choice = either("is_block_regular=yes", choice, "is_block_regular=no", usual);
  if (is_among("parent", needs))
    choice = either("comm_hierarchy=parent", choice, "comm_hierarchy=any", usual);
  return choice;
}

/// For one number of ranks.
Json by_size(std::span<const Rule> rules, const Json& usual) {
  if (!rules.front().sizes) return guarded_choice(rules.front(), usual);
  const Operation& operation = *rules.front().operation;
  const std::string_view key = find_collective(operation)->size_key;
  const std::uint64_t blocks = key == "total_msg_size" ? rules.front().ranks : 1;
  // Limits are read as int.
  const auto up_to = [&](std::uint64_t bytes) {
    return fmt::format("{}<={}", key, std::min<std::uint64_t>(bytes, INT_MAX));
  };
  Json tests;
  for (const Rule& rule : rules) {
    add_test(tests, up_to(blocks * rule.sizes.value().first_bytes - 1), usual);
    add_test(tests, up_to(blocks * rule.sizes.value().last_bytes), guarded_choice(rule, usual));
  }
  tests[fmt::format("{}=any", key)] = usual;
  return tests;
}

class Mpich final : public Library {
 public:
  Mpich() {
    constexpr int kPreferDevice = 0;
    constexpr int kRefuseFallback = 0;
    if (!variables_.text(kFileVariable).empty())
      throw usage_error("a tuning file is in force; unset {}", kFileVariable);
    if (variables_.number("MPIR_CVAR_DEVICE_COLLECTIVES") == kPreferDevice)
      throw usage_error("its device comes first; unset MPIR_CVAR_DEVICE_COLLECTIVES");
    if (variables_.number("MPIR_CVAR_COLLECTIVE_FALLBACK") == kRefuseFallback)
      throw usage_error("an unfit algorithm would fail; unset MPIR_CVAR_COLLECTIVE_FALLBACK");
    for (const Collective& collective : kCollectives) {
      const std::string name = variable_of(*find_operation(collective.name), "INTRA_ALGORITHM");
      if (variables_.number(name).value_or(0) != 0)
        throw usage_error("an algorithm is forced; unset {}", name);
    }
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int ranks) const override {
    if (find_collective(operation) == nullptr) return {};
    const auto listed =
        listed_in(variables_.description(variable_of(operation, "INTRA_ALGORITHM")));
    std::vector<Algorithm> all;
    for (int number = 0; number < std::ssize(listed); ++number) {
      const Known* known = listed[number];
      if (known == nullptr) {
        all.push_back({fmt::format("number_{}", number), number, 0, "is new to nbodymark"});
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
                     .unfit = known->needs == "parameters" ? "takes parameters of its own" : "",
                     .is_fallback = number == 0});
    }
    return all;
  }

  [[nodiscard]] bool has_ranges(const Operation& operation) const override {
    return !find_collective(operation)->size_key.empty();
  }

  /// A value holds from the next call, on every communicator. The device's own collective would
  /// take over, so it is off; "auto" is then the built-in tree alone.
  Candidate connect(FabricKind& kind, const Communicator& team, const Operation& operation,
                    const Algorithm& algorithm) override {
    Candidate candidate = connect_candidate(algorithm.name, kind, team);
    const std::string device = variable_of(operation, "DEVICE_COLLECTIVE");
    candidate.set_active = [this, device, usual = variables_.number(device).value_or(1),
                            choice = variable_of(operation, "INTRA_ALGORITHM"),
                            number = algorithm.number](bool on) {
      variables_.exchange(device, on ? 0 : usual);
      variables_.exchange(choice, on ? number : 0);
    };
    return candidate;
  }

  [[nodiscard]] std::string file_text(std::span<const Rule> rules) const override {
    Json tree = tree_;
    for (const std::span<const Rule> own : grouped_by(rules, &Rule::operation)) {
      const Operation& operation = *own.front().operation;
      Json& branch = tree.at(fmt::format("collective={}", operation.name)).at("comm_type=intra");
      Json tests;
      for (const std::span<const Rule> block : grouped_by(own, &Rule::ranks)) {
        add_test(tests, fmt::format("comm_size<={}", block.front().ranks - 1), branch);
        add_test(tests, fmt::format("comm_size<={}", block.front().ranks), by_size(block, branch));
      }
      tests["comm_size=any"] = branch;
      branch = benchmark_of(operation).swaps
                   ? either("is_sendbuf_inplace=no", tests, "is_sendbuf_inplace=yes", branch)
                   : tests;
    }
    // MPICH maps the file and reads up to a zero, which only a page that is not full has.
    const std::string text = tree.dump(1) + '\n';
    return text.size() % 4096 == 0 ? text + '\n' : text;
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const Rule> rules) const override {
    Settings all{{kFileVariable, path}};
    for (const std::span<const Rule> own : grouped_by(rules, &Rule::operation))
      all.emplace_back(variable_of(*own.front().operation, "DEVICE_COLLECTIVE"), "0");
    return all;
  }

 private:
  ControlVariables variables_;
  Json tree_ = built_in_tree();
};

}  // namespace

std::unique_ptr<Library> open_mpich() { return std::make_unique<Mpich>(); }

}  // namespace nbodymark
