#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/session/session.hpp"
#include "src/sweep/run/table.hpp"

namespace nbodymark {

/// Where the root sends results: the table to stdout, rows to the CSV, and blame to stderr.
class Recorder {
 public:
  Recorder(Session& session, const RunDescription& run, std::unique_ptr<Table> table);

  void begin_sweep(std::span<const Series> plan);
  void begin_series(const Series& series);
  void add(const Series& series, std::span<const CallResult> placements, std::uint64_t trial);
  void end_series(const Series& series, const Series* next);

 private:
  [[nodiscard]] CollectiveRow row_for(const Series& series, const Size& size,
                                      std::optional<int> group = {}) const;
  void append(const Series& series, const CallResult& result, std::optional<int> group);
  void report_wrong(const Series& series, const CallResult& result) const;

  Session& session_;
  const Job& job_;
  const RunDescription& run_;
  std::unique_ptr<Table> table_;
  std::uint64_t trial_ = 0;
  // Of this series.
  std::size_t measurements_ = 0;
  std::map<int, std::vector<double>> late_seconds_;  ///< by world rank
};

}  // namespace nbodymark
