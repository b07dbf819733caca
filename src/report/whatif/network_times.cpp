#include "src/report/whatif/network_times.hpp"

#include <algorithm>

namespace nbodymark {

NetworkTimes::NetworkTimes(const Results& sweep) : path(sweep.files.front().path) {
  Rows used;
  for (const RowIndex row : sweep.selected) {
    if (sweep.status(row) == Status::wrong)
      throw sweep.error_at(row, "this sweep found wrong data, so its times predict nothing");
    const double microseconds = sweep["t_avg_us"].number(row).value_or(0);
    const double ranks = sweep["ranks"].number(row).value_or(0);
    // An application makes plain calls, with the library's own choice of algorithm.
    if (!is_usable(sweep.status(row)) || microseconds <= 0 || ranks < 2 || ranks > 1e9 ||
        sweep["options"].code(row) != 0 || sweep["in_place"].number(row) == 1.0)
      continue;
    used.push_back(row);
    seconds_[sweep["operation"].text(row)][static_cast<int>(ranks)]
            [sweep["bytes"].number(row).value_or(0)]
                .push_back(1e-6 * microseconds);
  }
  if (used.empty())
    throw usage_error(
        "{} has no times of collectives or messages. Make it with nbodymark-sweep --profile", path);
  for (const char* name : {"label", "transport", "setup_id"}) {
    if (Groups(used, {&sweep[name]}).size() > 1)
      throw usage_error(
          "the rows of {} differ in {}, so they may be of several networks. Give each sweep its "
          "own file",
          path, name);
  }
}

std::optional<NetworkTimes::Price> NetworkTimes::price(const TimedAs& timed) const {
  const std::string_view name = timed.operation->name;
  auto found = seconds_.find(name);
  // With equal blocks, these do the work of the plain collective.
  if (found == seconds_.end() && (name.ends_with('v') || name.ends_with('w')))
    found = seconds_.find(name.substr(0, name.size() - 1));
  if (found == seconds_.end() && name == "reduce_scatter_block")
    found = seconds_.find("reduce_scatter");
  if (found == seconds_.end()) return std::nullopt;
  const auto& [ranks, by_bytes] = *std::ranges::min_element(
      found->second, {},
      [&](const auto& entry) { return std::abs(std::log(1.0 * entry.first / timed.ranks)); });
  const auto bytes = static_cast<double>(timed.bytes);
  constexpr double kLatencyBoundBytes = 64;
  constexpr double kBandwidthBoundBytes = 256 * 1024;
  const double largest = by_bytes.rbegin()->first;
  if (bytes > 2 * largest && largest < kBandwidthBoundBytes) return std::nullopt;
  return Price{seconds_at(by_bytes, bytes),
               ranks == timed.ranks && bytes <= 2 * largest &&
                   by_bytes.begin()->first <= std::max(2 * bytes, kLatencyBoundBytes)};
}

}  // namespace nbodymark
