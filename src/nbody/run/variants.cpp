#include "src/nbody/run/variants.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/nbody/precision.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

using Names = std::vector<std::string>;

void add_once(Names& names, std::string_view name) {
  if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
}

std::vector<Variant> variants_for(const Case& shape) {
  std::vector<Variant> variants = shape.backend->variants(shape.precision);
  std::erase_if(variants, [&](const Variant& variant) { return !shape.admits(variant.kernel); });
  return variants;
}

/// One pattern for names that are every combination of their parts, and else the names.
std::string pattern_of(const Names& names) {
  std::vector<Names> parts;
  for (const std::string& name : names) {
    const auto words = split(name, '-');
    parts.resize(std::max(parts.size(), words.size()));
    for (std::size_t at = 0; at < words.size(); ++at) add_once(parts[at], words[at]);
  }
  std::size_t combinations = 1;
  Names pattern;
  for (const Names& choices : parts) {
    combinations *= choices.size();
    pattern.push_back(choices.size() == 1 ? choices[0] : '{' + join(choices, ",") + '}');
  }
  return combinations == names.size() ? join(pattern, "-") : join(names, " ");
}

std::string abridge(const std::vector<Variant>& variants) {
  std::map<ForceKernel, Names> by_kernel;
  for (const Variant& variant : variants) add_once(by_kernel[variant.kernel], variant.name);
  Names patterns;
  for (const auto& [kernel, names] : by_kernel) patterns.push_back(pattern_of(names));
  return join(patterns, " ");
}

}  // namespace

bool take_variant(Case& shape, const std::string& name) {
  for (const Variant& variant : variants_for(shape)) {
    if (variant.name != name) continue;
    shape.kernel = variant.kernel;
    shape.variant = name;
    return true;
  }
  return false;
}

void pin_variant(std::vector<CaseGroup>& groups, const std::string& name) {
  bool is_known = name == kModelVariant;
  Names offers;
  for (CaseGroup& group : groups) {
    for (Case& shape : group) {
      is_known = take_variant(shape, name) || is_known;
      if (const std::string own = abridge(variants_for(shape)); !own.empty()) add_once(offers, own);
    }
  }
  if (is_known) return;
  throw usage_error(
      "--variant: no backend, kernel and precision of this run has {}; {}", quote_for_message(name),
      offers.empty() ? "they have no variants"
                     : fmt::format("name {} or one of {}", kModelVariant, join(offers, " ")));
}

void drop_repeats(CaseGroup& cases) {
  const CaseGroup all = cases;
  std::erase_if(cases, [&](const Case& shape) {
    return shape.kernel_is_open && std::ranges::any_of(all, [&](Case named) {
             if (named.kernel_is_open) return false;
             named.kernel_is_open = true;
             named.variant = shape.variant;
             return named == shape;
           });
  });
}

std::string list_variants(const Backend& backend) {
  std::vector<Variant> all;
  for (const auto& precision : kPrecisions)
    std::ranges::copy(backend.variants(precision.id), std::back_inserter(all));
  return abridge(all);
}

std::size_t fastest_candidate(const std::vector<std::vector<double>>& times) {
  constexpr double kLeastGain = 1.03;
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  const auto fastest = std::ranges::min_element(medians);
  return *fastest * kLeastGain <= medians.at(0) ? fastest - medians.begin() : 0;
}

}  // namespace nbodymark
