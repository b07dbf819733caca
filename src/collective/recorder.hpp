#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "nbodymark/collective/printer.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/table/append_file.hpp"

namespace nbodymark {

/// Where the root sends results: the table to stdout, rows to the CSV, and blame to stderr.
class Recorder {
 public:
  Recorder(const Job& job, const SweepOptions& options, const RunRecord& record, Launch launch);

  void begin_sweep(std::span<const Series> plan, std::uint64_t trial);
  void begin_series(const Series& series);
  void add(const Series& series, std::span<const CallResult> placements);
  void end_series(const Series& series, const Series* next);

 private:
  [[nodiscard]] CollectiveRow row_for(const Series& series, std::size_t elements) const;
  [[nodiscard]] CollectiveRow row_for(const Series& series, const CallResult& result) const;
  void report_wrong(const Series& series, const CallResult& result) const;

  const Job& job_;
  const SweepOptions& options_;
  std::string run_id_;
  std::unique_ptr<Printer> printer_;
  std::optional<AppendFile> csv_;
  std::uint64_t trial_ = 0;
  // Of this series.
  std::size_t measurements_ = 0;
  std::map<int, std::vector<double>> late_seconds_;  ///< by process
};

}  // namespace nbodymark
