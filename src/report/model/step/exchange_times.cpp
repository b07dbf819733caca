#include "src/report/model/step/exchange_times.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

/// Latency holds below the smallest size, and bandwidth above the largest.
double seconds_at(const std::map<double, std::vector<double>>& by_bytes, double bytes) {
  const auto above = by_bytes.lower_bound(bytes);
  if (above == by_bytes.begin()) return median(above->second);
  const auto& [fewer, times] = *std::prev(above);
  if (above == by_bytes.end()) return median(times) * bytes / fewer;
  return std::lerp(median(times), median(above->second), (bytes - fewer) / (above->first - fewer));
}

/// --tune and --guidelines also time algorithms that no step would use.
bool is_rival_of_default(std::string_view options) {
  return std::ranges::any_of(split(options, ' '), [](std::string_view option) {
    return (option.starts_with("algorithm=") || option.starts_with("replacement=")) &&
           !option.ends_with("=default");
  });
}

}  // namespace

void ExchangeTimes::add(ResultReader& sweep, const std::string& path, const Filter& where) {
  const auto cell = [&](std::string_view name) {
    const auto column = sweep.column(name);
    return column ? sweep.canonical(*column) : "";
  };
  const auto number = [&](std::string_view name) { return parse_number(cell(name)).value_or(0); };
  const auto is_selected = [&](const ColumnFilter& filter) {
    return lower_case(filter.column) != "label" || filter.passes(cell("label"));
  };
  bool is_used = false;
  while (sweep.next()) {
    const std::string operation = lower_case(cell("operation"));
    if (!is_among(operation, "sendrecv allgather") || sweep.state() != RowState::usable ||
        !cell("host_a").empty() || is_rival_of_default(cell("options")) ||
        !std::ranges::all_of(where, is_selected))
      continue;
    const double ranks = number("ranks");
    if (ranks < 2 || number("bytes") <= 0 || number("t_avg_us") <= 0) continue;
    const std::string transport = cell("transport").empty() ? "mpi" : cell("transport");
    hops_[{transport, operation}][ranks][number("bytes")].push_back(
        1e-6 * number("t_avg_us") / (operation == "allgather" ? ranks - 1 : 1));
    is_used = true;
  }
  if (!is_used)
    print_warning(path + " has no sendrecv or allgather on 2 or more ranks, and is not used");
}

std::optional<ExchangeTimes::Hop> ExchangeTimes::hop(const std::string& transport,
                                                     const std::string& wanted, double ranks,
                                                     double bytes) const {
  std::optional<Hop> nearest;
  const auto distance = [&](double measured) { return std::abs(std::log(measured / ranks)); };
  for (const std::string& operation :
       {wanted, std::string(wanted == "sendrecv" ? "allgather" : "sendrecv")}) {
    const auto found = hops_.find({transport, operation});
    if (found == hops_.end()) continue;
    for (const auto& [measured, by_bytes] : found->second) {
      if (!nearest || distance(measured) < distance(nearest->ranks))
        nearest = Hop{seconds_at(by_bytes, bytes), operation, measured};
    }
  }
  return nearest;
}

}  // namespace nbodymark
