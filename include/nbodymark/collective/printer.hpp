#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nbodymark/collective/measurement.hpp"
#include "nbodymark/collective/plan.hpp"

namespace nbodymark {

/// What a table's heading says of the launch.
struct Launch {
  std::vector<std::string> command;
  std::string time;
  std::string mpi_version;
  int processes = 0;
  std::vector<std::string> devices;  ///< by rank: "Pid 4711 on node3 device 0 ..."
};

/// Turns results into a table's text, in the order of the calls here.
class Printer {
 public:
  virtual ~Printer() = default;

  virtual std::string begin_sweep(std::span<const Series> plan) = 0;
  virtual std::string begin_series(const Series& series) = 0;
  /// `placements` is out of place and, in nccl-tests' format, in place.
  virtual std::string row(const Series& series, std::span<const CallResult> placements) = 0;
  /// `next` is null after the last.
  virtual std::string end_series(const Series& series, const Series* next) = 0;
};

/// They refer to `options`.
std::unique_ptr<Printer> make_imb_printer(const SweepOptions& options, Launch launch);
std::unique_ptr<Printer> make_step_printer(const SweepOptions& options);
std::unique_ptr<Printer> make_nccl_printer(const SweepOptions& options, Launch launch);

}  // namespace nbodymark
