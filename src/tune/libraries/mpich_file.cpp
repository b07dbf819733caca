#include "src/tune/libraries/mpich_file.hpp"

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>
#include <fstream>
#include <sstream>

#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::ordered_json;  // MPICH tries an object's keys in order

Json& branch_of(Json& tree, const Operation& operation) {
  return tree.at(fmt::format("collective={}", operation.name)).at("comm_type=intra");
}

Json either(const char* test, const Json& then, const char* opposite, const Json& otherwise) {
  return {{test, then}, {opposite, otherwise}};
}

/// Unless it is there already, from the range before.
void add_test(Json& tests, const std::string& test, const Json& then) {
  if (!tests.contains(test)) tests[test] = then;
}

Json guarded_choice(const TuningRule& rule, const Json& default_choice) {
  const Operation& operation = *rule.operation;
  const std::string& name = rule.algorithm.name;
  if (rule.algorithm.is_fallback) return default_choice;
  Json choice{{fmt::format("algorithm=MPIR_{}_{}_{}", operation.imb_name,
                           name == "nb" ? "allcomm" : "intra", name),
               Json::object()}};
  const std::string_view needs = row_named(kMpichAlgorithms, name, "MPICH").needs;
  if (is_among("count", needs)) choice = either("count<pow2", default_choice, "count=any", choice);
  if (is_among("built_in", needs))
    choice = either("is_op_built_in=yes", choice, "is_op_built_in=no", default_choice);
  if (is_among("commutative", needs) && operation.reduces)
    choice = either("is_commutative=yes", choice, "is_commutative=no", default_choice);
  if (is_among("regular", needs) && operation.name == "reduce_scatter")
    choice = either("is_block_regular=yes", choice, "is_block_regular=no", default_choice);
  if (is_among("parent", needs))
    choice = either("comm_hierarchy=parent", choice, "comm_hierarchy=any", default_choice);
  return choice;
}

/// For one number of ranks.
Json by_size(std::span<const TuningRule> rules, const Json& default_choice) {
  if (!rules.front().sizes) return guarded_choice(rules.front(), default_choice);
  const Operation& operation = *rules.front().operation;
  const std::string_view key = find_mpich_collective(operation)->size_key;
  const std::uint64_t blocks = key == "total_msg_size" ? rules.front().ranks : 1;
  // Limits are read as int.
  const auto up_to = [&](std::uint64_t bytes) {
    return fmt::format("{}<={}", key, std::min<std::uint64_t>(bytes, INT_MAX));
  };
  Json tests;
  for (const TuningRule& rule : rules) {
    add_test(tests, up_to(blocks * rule.sizes.value().first_bytes - 1), default_choice);
    add_test(tests, up_to(blocks * rule.sizes.value().last_bytes),
             guarded_choice(rule, default_choice));
  }
  tests[fmt::format("{}=any", key)] = default_choice;
  return tests;
}

Error foreign_tree() {
  return usage_error("--tune did not write it for this build of MPICH, or it was edited since");
}

/// A range of values of one test, and what is chosen in it.
struct Interval {
  std::uint64_t first;
  std::uint64_t last;
  const Json* choice;
};

/// Reads "KEY<=LIMIT" tests that ascend, and end with the built-in choice for "KEY=any".
std::vector<Interval> intervals_in(const Json& tests, std::string_view key,
                                   const Json& default_choice) {
  const std::string prefix = fmt::format("{}<=", key);
  std::vector<Interval> intervals;
  for (const auto& test : tests.items()) {
    if (!test.key().starts_with(prefix)) break;
    const std::uint64_t first = intervals.empty() ? 0 : intervals.back().last + 1;
    intervals.push_back(
        {first, parse_count(test.key().substr(prefix.size()), key, first, INT_MAX), &test.value()});
  }
  if (intervals.size() < 2 || intervals.size() + 1 != tests.size() ||
      *intervals.front().choice != default_choice ||
      tests.at(fmt::format("{}=any", key)) != default_choice)
    throw foreign_tree();
  intervals.erase(intervals.begin());
  // A rule for the fallback looks like no rule, but still turns the device's collective off. The
  // last interval is always a rule's.
  const std::uint64_t last = intervals.back().last;
  std::erase_if(intervals, [&](const Interval& one) {
    return *one.choice == default_choice && one.last != last;
  });
  return intervals;
}

/// `rule` with the algorithm that gives that choice.
TuningRule with_algorithm(TuningRule rule, const Json& choice, const Json& default_choice) {
  for (const MpichAlgorithm& algorithm : kMpichAlgorithms) {
    rule.algorithm = {.name = std::string(algorithm.name), .is_fallback = algorithm.name == "auto"};
    if (guarded_choice(rule, default_choice) == choice) return rule;
  }
  throw foreign_tree();
}

void read_branch(const Operation& operation, const Json& branch, const Json& default_choice,
                 std::vector<TuningRule>& rules) {
  const bool swaps = benchmark_of(operation).swaps;
  if (swaps && (branch.size() != 2 || branch.at("is_sendbuf_inplace=yes") != default_choice))
    throw foreign_tree();
  const std::string_view key = find_mpich_collective(operation)->size_key;
  for (const Interval& ranks : intervals_in(swaps ? branch.at("is_sendbuf_inplace=no") : branch,
                                            "comm_size", default_choice)) {
    if (ranks.first != ranks.last) throw foreign_tree();
    TuningRule rule{&operation, static_cast<int>(ranks.last)};
    if (key.empty()) {
      rules.push_back(with_algorithm(rule, *ranks.choice, default_choice));
      continue;
    }
    const std::uint64_t blocks = key == "total_msg_size" ? ranks.last : 1;
    for (const Interval& bytes : intervals_in(*ranks.choice, key, default_choice)) {
      rule.sizes = {(bytes.first + blocks - 1) / blocks, bytes.last / blocks};
      rules.push_back(with_algorithm(rule, *bytes.choice, default_choice));
    }
  }
}

}  // namespace

const MpichCollective* find_mpich_collective(const Operation& operation) {
  const auto* found = std::ranges::find(kMpichCollectives, operation.name, &MpichCollective::name);
  return found == kMpichCollectives.end() ? nullptr : found;
}

std::string mpich_built_in_choices() {
  Dl_info library{};
  std::ostringstream bytes;
  if (dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &library) != 0)
    bytes << std::ifstream(library.dli_fname, std::ios::binary).rdbuf();
  const std::string image = std::move(bytes).str();
  for (auto at = image.find("{\"collective="); at != std::string::npos;
       at = image.find("{\"collective=", at + 1)) {
    const std::string_view text(image.c_str() + at);
    if (text.find("algorithm=MPIR_Bcast_intra") != std::string_view::npos && Json::accept(text))
      return std::string(text);
  }
  throw usage_error(
      "its built-in choices, which a file must repeat, are not in its shared library");
}

std::string mpich_file_text(const std::string& built_in, std::span<const TuningRule> rules) {
  Json tree = Json::parse(built_in);
  for (const std::span<const TuningRule> own : grouped_by(rules, &TuningRule::operation)) {
    const Operation& operation = *own.front().operation;
    Json& branch = branch_of(tree, operation);
    Json tests;
    for (const std::span<const TuningRule> block : grouped_by(own, &TuningRule::ranks)) {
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

std::vector<TuningRule> read_mpich_file(const std::string& built_in, std::string_view text) try {
  Json defaults = Json::parse(built_in);
  Json tree = Json::parse(text);
  std::vector<TuningRule> rules;
  for (const MpichCollective& collective : kMpichCollectives) {
    const Operation& operation = *find_operation(collective.name);
    Json& branch = branch_of(tree, operation);
    const Json& default_choice = branch_of(defaults, operation);
    if (branch != default_choice) read_branch(operation, branch, default_choice, rules);
    branch = default_choice;
  }
  if (tree != defaults) throw foreign_tree();
  return rules;
} catch (const Json::exception&) {
  throw foreign_tree();
}

}  // namespace nbodymark
