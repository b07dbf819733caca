#include "src/sweep/frontends/nccl/variables.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

using Colour = std::function<unsigned(unsigned rank)>;

unsigned parse_operand(std::string_view text, int base, std::string_view variable) {
  std::string_view digits = trim(text);
  if (digits.starts_with("0x") || (base == 10 && digits.starts_with("0b"))) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  unsigned value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size())
    throw usage_error("{}: {} is not a whole number", variable, quote_for_message(text));
  return value;
}

Colour parse_split(const std::string& text) {
  struct Rule {
    std::string_view word;
    std::string_view sign;
    unsigned (*apply)(unsigned rank, unsigned operand);
    unsigned least_operand;
  };
  constexpr std::array<Rule, 4> kRules{
      {{"and", "&", [](unsigned a, unsigned b) { return a & b; }, 0},
       {"or", "|", [](unsigned a, unsigned b) { return a | b; }, 0},
       {"mod", "%", [](unsigned a, unsigned b) { return a % b; }, 1},
       {"div", "/", [](unsigned a, unsigned b) { return a / b; }, 1}}};
  const std::string folded = lower_case(trim(text));
  for (const Rule& rule : kRules) {
    for (const std::string_view name : {rule.word, rule.sign}) {
      if (!folded.starts_with(name)) continue;
      const unsigned operand = parse_operand(folded.substr(name.size()), 10, "NCCL_TESTS_SPLIT");
      if (operand < rule.least_operand) throw usage_error("NCCL_TESTS_SPLIT divides by 0");
      return [rule, operand](unsigned rank) { return rule.apply(rank, operand); };
    }
  }
  throw usage_error("NCCL_TESTS_SPLIT: {} is not AND, OR, MOD or DIV followed by a number",
                    quote_for_message(text));
}

/// Nothing if all ranks stay together.
Colour read_colour() {
  if (const auto text = environment_variable("NCCL_TESTS_SPLIT_MASK")) {
    const unsigned mask = parse_operand(lower_case(*text), 16, "NCCL_TESTS_SPLIT_MASK");
    return mask == 0 ? Colour() : [mask](unsigned rank) { return rank & mask; };
  }
  const auto text = environment_variable("NCCL_TESTS_SPLIT");
  return text ? parse_split(*text) : Colour();
}

}  // namespace

void read_nccl_variables(Choices& choices) {
  if (environment_variable("NCCL_TESTS_DEVICE"))
    throw usage_error(
        "nccl-tests' variable NCCL_TESTS_DEVICE is not supported; use CUDA_VISIBLE_DEVICES");
  if (environment_variable("NCCL_TESTS_ALLTOALLV_MATRIX_FILE") &&
      choices.peer_name.starts_with("alltoallv"))
    throw usage_error("nccl-tests' variable NCCL_TESTS_ALLTOALLV_MATRIX_FILE is not supported");
  if (const auto text = environment_variable("NCCL_TESTS_ALLTOALLV_SPREAD"))
    choices.spread = std::min(parse_non_negative(*text, "NCCL_TESTS_ALLTOALLV_SPREAD"), 1.0);
  if (const auto text = environment_variable("NCCL_TESTS_MIN_BW"))
    choices.least_bus_gbs = parse_non_negative(*text, "NCCL_TESTS_MIN_BW");
  const Colour colour = read_colour();
  if (!colour) return;
  if (choices.variants.uses_all_ranks || choices.map || choices.variants.fewest_processes)
    throw usage_error("NCCL_TESTS_SPLIT makes the groups; leave out -multi, -map and -npmin");
  choices.variants.uses_all_ranks = true;
  choices.variants.arrange = [colour](Arrangement& arrangement) {
    std::ranges::sort(arrangement.order, {},
                      [&](int rank) { return std::pair(colour(rank), rank); });
    std::map<unsigned, int> sizes;
    for (const int rank : arrangement.order) ++sizes[colour(rank)];
    arrangement.group_size = sizes.begin()->second;
    for (const auto& [own, size] : sizes) {
      if (size == arrangement.group_size) continue;
      throw usage_error(
          "NCCL_TESTS_SPLIT gives groups of {} and of {} ranks, whose times cannot be averaged",
          sizes.begin()->second, size);
    }
  };
}

}  // namespace nbodymark
