#include "src/report/model/step/exchange_times.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"

namespace nbodymark {

void ExchangeTimes::add(const Results& results, const ResultFile& sweep, Messages& messages) {
  Filter by_label = results.where;
  std::erase_if(by_label, [](const ColumnFilter& filter) { return filter.column != "label"; });
  bool is_used = false;
  for (const RowIndex row : RowFilter(results, by_label).passing(results.rows)) {
    if (row < sweep.begin || row >= sweep.end) continue;
    const auto cell = [&](std::string_view name) { return results[name].text(row); };
    const auto number = [&](std::string_view name) {
      return results[name].number(row).value_or(0);
    };
    const std::string operation = lower_case(cell("operation"));
    if (!is_among(operation, "sendrecv allgather") || !is_usable(results.status(row)) ||
        !cell("host_a").empty())
      continue;
    // --tune and --guidelines also time algorithms that no step would use.
    if (const std::string timed = CaseOptions(cell("options")).candidate();
        !timed.empty() && timed != "default")
      continue;
    const double ranks = number("ranks");
    if (ranks < 2 || number("bytes") <= 0 || number("t_avg_us") <= 0) continue;
    const std::string transport = cell("transport").empty() ? "mpi" : cell("transport");
    hops_[{transport, operation}][ranks][number("bytes")].push_back(
        1e-6 * number("t_avg_us") / (operation == "allgather" ? ranks - 1 : 1));
    is_used = true;
  }
  if (!is_used)
    messages.warn("{} has no sendrecv or allgather on 2 or more ranks, and is not used",
                  sweep.path);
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
