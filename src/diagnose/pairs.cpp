#include "src/diagnose/pairs.hpp"

#include <map>

namespace nbodymark {

TimedPairs::TimedPairs(const Evidence& evidence, const HostSeries& series)
    : all(series.samples),
      bytes(static_cast<std::size_t>(std::clamp(series.bytes, 0.0, 0x1p52))),
      end_of_name(evidence.names.size(), -1) {
  for (const auto& [a, b] : all.subjects) end_of_name[a] = end_of_name[b] = 0;
  Cells hosts;
  Cells switches;
  for (int name = 0; name < std::ssize(end_of_name); ++name) {
    if (end_of_name[name] < 0) continue;
    end_of_name[name] = size();
    name_of_end.push_back(name);
    hosts.push_back(evidence.names[name]);
    switches.push_back(evidence.switch_of(name));
  }
  order = network_order(hosts, switches);
  place.resize(order.size());
  for (int at = 0; at < size(); ++at) place[order[at]] = at;
}

std::vector<HeatCell> heat_cells(const Evidence& evidence, const TimedPairs& pairs,
                                 const PairMatrix& matrix, const Switches& switches) {
  // Few pairs would be specks among many blocks.
  const int most_blocks = pairs.is_dense() ? 128 : 32;
  const int width = (pairs.size() + most_blocks - 1) / most_blocks;
  const auto switch_of = [&](int end) {
    return switches.of_name.empty() ? -1 : switches.of_name[pairs.name_of_end[end]];
  };
  std::vector<int> order = pairs.order;
  std::ranges::sort(order, {},
                    [&](int end) { return std::pair(switch_of(end), pairs.place[end]); });
  std::vector<int> first_of_block(order.size());
  for (int at = 0, first = 0; at < pairs.size(); ++at) {
    if (at == first + width || switch_of(order[at]) != switch_of(order[first])) first = at;
    first_of_block[order[at]] = order[first];
  }
  std::map<EndPair, double> slowest_us;
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    const auto [a, b] = pairs.ends(at);
    double& cell = slowest_us[std::minmax(first_of_block[a], first_of_block[b])];
    cell = std::max(cell, matrix.time_us(a, b));
  }
  const auto switch_name = [&](int end) -> std::string {
    const int own = switch_of(end);
    if (own < 0) return "";
    return switches.names[own].empty() ? fmt::format("group {}", own + 1) : switches.names[own];
  };
  std::vector<HeatCell> cells;
  for (const auto& [ends, time_us] : slowest_us) {
    const auto [a, b] = pairs.subject(ends);
    cells.push_back({evidence.host(a), evidence.host(b), time_us, static_cast<std::size_t>(width),
                     switch_name(ends.first), switch_name(ends.second)});
  }
  return cells;
}

}  // namespace nbodymark
