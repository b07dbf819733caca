#include "src/report/summary/time_shares.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

TimeShares::TimeShares(const Cases& cases, const ResultCase& item) {
  const DataColumn& whole = cases.results["seconds"];
  const DataColumn& transfers = cases.results["comm_seconds"];
  const DataColumn& waits = cases.results["wait_seconds"];
  std::vector<double> in_transfers;
  std::vector<double> in_waits;
  for (const RowIndex row : item.rows) {
    const double seconds = whole.number(row).value_or(0);
    const Number transfer = transfers.number(row);
    if (seconds <= 0 || !transfer) continue;
    in_transfers.push_back(*transfer / seconds);
    if (const Number wait = waits.number(row)) in_waits.push_back(*wait / seconds);
  }
  if (in_transfers.empty()) return;
  const double transfer = median(in_transfers);
  if (in_waits.size() == in_transfers.size()) waiting = std::min(median(in_waits), transfer);
  computation = 1 - transfer;
  communication = transfer - waiting.value_or(0);
}

}  // namespace nbodymark
