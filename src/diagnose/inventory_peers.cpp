// Each host's configuration against that of its peers.

#include <algorithm>
#include <array>

#include "nbodymark/core/host_list.hpp"
#include "nbodymark/core/text.hpp"
#include "src/diagnose/inventory.hpp"

namespace nbodymark::inventory {
namespace {

using Peers = std::vector<const Host*>;

constexpr std::array kAmounts{kCores,     kMemorySize,    kGpuCount, kUsableGpus,
                              kRdmaPorts, kEthernetPorts, kNvLinks};
constexpr std::array kSpeeds{kRate, kPcieWidth, kPcieSpeed, kPcieGeneration};

/// The hosts that have one reading of an item.
struct Variant {
  Name reading;
  Peers hosts;
};

/// An item in which hosts differ. The commonest reading comes first.
struct Split {
  Key key;
  std::vector<Variant> variants;
};

std::string list_of(const Peers& hosts) {
  Cells names;
  for (const Host* host : hosts) names.push_back(host->name);
  return slurm_host_list(names);
}

Name gpu_model_of(const Host& host) {
  const auto found = std::ranges::find(host.start, kGpuModel,
                                       [](const auto& entry) { return entry.first.second; });
  return found == host.start.end() ? "" : found->second;
}

/// Peers have the same processor, system model and GPU model. A host that shows no GPU may have
/// lost them, so it stays with the commonest kind.
std::vector<Peers> kinds_of_node(const Hosts& hosts) {
  std::map<std::pair<Name, Name>, std::map<Name, Peers>> by_model;
  for (const Host& host : hosts) {
    by_model[{reading_of(host.start, {"", kProcessor}), reading_of(host.start, {"", kSystemModel})}]
            [gpu_model_of(host)]
                .push_back(&host);
  }
  std::vector<Peers> kinds;
  for (auto& [model, by_gpu] : by_model) {
    const auto commonest = std::ranges::max_element(
        by_gpu, {}, [](const auto& kind) { return std::pair(kind.second.size(), kind.first); });
    if (!commonest->first.empty() && by_gpu.contains("")) {
      std::ranges::copy(by_gpu[""], std::back_inserter(commonest->second));
      by_gpu.erase("");
    }
    for (auto& [gpu, peers] : by_gpu) kinds.push_back(std::move(peers));
  }
  return kinds;
}

bool are_alike(Name item, Name a, Name b) {
  if (a == b || item != kMemorySize) return a == b;
  const Number first = amount_of(a);
  const Number second = amount_of(b);
  return first && second && !is_less(item, *first, *second) && !is_less(item, *second, *first);
}

void add_split(const Peers& peers, Key key, std::vector<Split>& splits) {
  // A port or GPU that is absent or down differs in its state, and not in all its other items too.
  const bool needs_part = !key.first.empty() && key.second != kState && key.second != kMemorySize;
  std::vector<Variant> variants;
  for (const Host* host : peers) {
    Name reading = reading_of(host->start, key);
    if (reading.empty() && needs_part) continue;
    if (reading.empty()) reading = "none";
    auto variant = std::ranges::find_if(
        variants, [&](const Variant& one) { return are_alike(key.second, one.reading, reading); });
    if (variant == variants.end()) variant = variants.insert(variant, Variant{reading});
    variant->hosts.push_back(host);
  }
  if (variants.size() < 2) return;
  std::ranges::sort(variants, std::greater(), [](const Variant& one) {
    return std::tuple(one.hosts.size(), one.reading == kActive, amount_of(one.reading),
                      one.reading);
  });
  splits.push_back({key, std::move(variants)});
}

std::vector<Split> splits_of(const Peers& peers) {
  std::set<Key> keys;
  for (const Host* host : peers) {
    for (const auto& [key, reading] : host->start) {
      // Most counts only tell how long a host has been up.
      if (!is_counter(key.second) || key.second == kUncorrectedErrors) keys.insert(key);
    }
  }
  std::vector<Split> splits;
  for (const Key& key : keys) add_split(peers, key, splits);
  return splits;
}

/// The ports or NUMA nodes in which a host differs, for a finding about their total.
std::string parts_behind(const Host& host, Name item, const std::vector<Split>& splits) {
  if (item != kMemorySize && item != kRdmaPorts && item != kEthernetPorts) return "";
  Cells parts;
  for (const auto& [key, variants] : splits) {
    if (key.first.empty() || key.second != (item == kMemorySize ? kMemorySize : kState) ||
        std::ranges::count(variants.front().hosts, &host) > 0)
      continue;
    const Name own = reading_of(host.start, key);
    parts.push_back(fmt::format("{} is {}", key.first, own.empty() ? "absent" : own));
  }
  return parts.empty() ? "" : " (" + join(parts, ", ") + ')';
}

/// A host fails if most of the others have more. A few with more are another kind of node.
void find_shortfalls(const Split& split, const std::vector<Split>& splits, Diagnosis& diagnosis) {
  const Name item = split.key.second;
  // Firmware may divide the same memory into other NUMA nodes.
  if (!must_match_peers(item) || (item == kMemorySize && !split.key.first.empty())) return;
  for (const Variant& own : split.variants) {
    const Number amount = amount_of(own.reading);
    std::size_t all = 0;
    std::size_t with_more = 0;
    Name baseline;
    for (const Variant& other : split.variants) {
      const Number theirs = amount_of(other.reading);
      all += other.hosts.size();
      if (!amount || !theirs || !is_less(item, *amount, *theirs)) continue;
      with_more += other.hosts.size();
      if (baseline.empty()) baseline = other.reading;
    }
    if (2 * with_more <= all - 1) continue;
    const std::vector<Name> words = nbodymark::split(own.reading, ' ');
    for (const Host* host : own.hosts) {
      Finding& found = diagnosis.findings.emplace_back(finding_of(
          *host, split.key,
          std::ranges::count(kSpeeds, item) > 0 ? HealthVerdict::slow : HealthVerdict::missing,
          fmt::format("{}: {}, where its peers have {}{}", item, own.reading, baseline,
                      parts_behind(*host, item, splits))));
      found.value = amount;
      found.baseline = amount_of(baseline);
      if (words.size() > 1) found.unit = words[1];
    }
  }
}

/// "BIOS 1.2 (the others have 1.4)", if the item parts the slow hosts exactly from the others.
std::string explanation(const Split& split, const std::map<Name, bool>& is_slow) {
  std::array<std::set<std::string>, 2> readings;  // of the others, and of the slow hosts
  std::ptrdiff_t slow_hosts = 0;
  for (const Variant& variant : split.variants) {
    for (const Host* host : variant.hosts) {
      const auto found = is_slow.find(host->name);
      if (found == is_slow.end()) continue;
      readings.at(found->second ? 1 : 0).emplace(variant.reading);
      slow_hosts += found->second ? 1 : 0;
    }
  }
  const auto& [others, slow] = readings;
  // An item in which every host differs would fit any slow hosts.
  if (slow_hosts < std::ranges::count(
                       is_slow, true, [](const auto& one) { return one.second; }) ||
      std::min(others.size(), slow.size()) != 1 || others.size() > 2 ||
      std::ranges::find_first_of(slow, others) != slow.end())
    return "";
  return fmt::format("{} {} (the others have {})", label_of(split.key),
                     join({slow.begin(), slow.end()}, " or "),
                     join({others.begin(), others.end()}, " or "));
}

void explain_slow_hosts(const std::vector<Split>& splits, Distribution& distribution) {
  constexpr std::size_t kMostItems = 3;
  const auto is_slow_host = [](const Finding& member) {
    return member.scope == Scope::host && member.verdict == HealthVerdict::slow;
  };
  if (std::ranges::none_of(distribution.members, is_slow_host)) return;
  std::map<Name, bool> is_slow;
  for (const Finding& member : distribution.members) {
    if (member.scope == Scope::host) is_slow[member.host] |= is_slow_host(member);
  }
  Cells items;
  for (const Split& split : splits) items.push_back(explanation(split, is_slow));
  std::erase(items, "");
  if (items.empty()) return;
  if (const std::size_t count = items.size(); count > kMostItems) {
    items.resize(kMostItems);
    items.push_back("and " + counted(count - kMostItems, "more difference"));
  }
  for (Finding& member : distribution.members) {
    if (is_slow_host(member)) member.cause += "; only the slow hosts have " + join(items, ", ");
  }
}

}  // namespace

bool must_match_peers(Name item) {
  return std::ranges::count(kAmounts, item) + std::ranges::count(kSpeeds, item) > 0;
}

bool is_less(Name item, double own, double other) {
  // Firmware and the kernel reserve varying amounts of memory. One module of 48 is 2%.
  constexpr double kMemoryShare = 0.015;
  constexpr double kMemoryGib = 0.5;
  return other - own > (item == kMemorySize ? std::max(kMemoryShare * other, kMemoryGib) : 0);
}

void compare_hosts(const Hosts& hosts, bool ranks_stand_in, Diagnosis& diagnosis) {
  Peers everyone;
  for (const Host& host : hosts) everyone.push_back(&host);
  std::vector<Split> splits;
  for (const Key& key : {Key("", kProcessor), Key("", kSystemModel), Key("gpu 0", kGpuModel)})
    add_split(everyone, key, splits);

  Peers alone;
  for (const Peers& peers : kinds_of_node(hosts)) {
    if (peers.size() == 1) alone.push_back(peers.front());
    std::vector<Split> own = splits_of(peers);
    // The ranks of one host may each be shown other GPUs.
    std::erase_if(own, [&](const Split& split) {
      return ranks_stand_in &&
             (split.key.second == kUsableGpus || split.key.first.starts_with("gpu "));
    });
    for (const Split& split : own) find_shortfalls(split, own, diagnosis);
    std::ranges::move(own, std::back_inserter(splits));
  }
  if (!alone.empty() && hosts.size() > 1) {
    diagnosis.notes.push_back(fmt::format(
        "The inventory of {} is not compared, because no other host has the same hardware.",
        list_of(alone)));
  }
  for (const auto& [key, variants] : splits) {
    for (const Variant& variant : std::span(variants).subspan(1)) {
      diagnosis.differences.push_back({list_of(variant.hosts), label_of(key),
                                       std::string(variant.reading),
                                       std::string(variants.front().reading)});
    }
  }
  for (Distribution& distribution : diagnosis.distributions)
    explain_slow_hosts(splits, distribution);
}

}  // namespace nbodymark::inventory
