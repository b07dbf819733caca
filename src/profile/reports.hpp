#pragma once

#include <map>
#include <set>

#include "nbodymark/power/hosts.hpp"
#include "nbodymark/power/meter.hpp"
#include "nbodymark/schema/profile_row.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "src/profile/protocol.hpp"

namespace nbodymark {

/// The start of the library's message.
RankTimes times_in(std::string_view counts);

/// The library's `counts`, with this host's name and power, as text for rank 0.
std::string rank_report(std::string_view counts, const Survey& survey, const HostPower& power,
                        bool reads_host);

/// Adds up the ranks' reports, which come in the order of the ranks.
class RankReports {
 public:
  void add(const std::string& report);

  /// These two add to what the launcher knew beforehand. The first throws if a report was empty.
  void describe(RunRecord& record) const;
  void describe(ProfileRow& row) const;
  [[nodiscard]] std::vector<CallsRow> calls(const std::string& run_id) const;

 private:
  struct Key {
    std::string function;
    int ranks;
    std::uint64_t bytes;

    auto operator<=>(const Key&) const = default;
  };
  struct Host {
    std::string cpu;
    bool has_reader = false;
    std::set<std::string> gpus;  ///< that a rank has read
  };

  std::map<Key, CallTotals> calls_;
  std::map<std::string, Host> hosts_;
  std::vector<HostShare> power_;
  std::vector<double> outside_mpi_;  ///< by rank, in seconds
  double runtime_ = 0;
  double mpi_seconds_ = 0;
  std::optional<std::size_t> silent_rank_;
};

}  // namespace nbodymark
