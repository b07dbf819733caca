#pragma once

#include "nbodymark/comm/communicator.hpp"

namespace nbodymark {

/// MPI_Wtime, which IMB reads too, and which a simulator replaces.
double mpi_seconds();

/// A Stopwatch on that clock, for the times that are results.
class MpiStopwatch {
 public:
  [[nodiscard]] double seconds() const { return mpi_seconds() - start_seconds_; }

 private:
  double start_seconds_ = mpi_seconds();
};

/// Compares MPI_Wtime with the system's monotonic clock, from its construction on.
class ClockCheck {
 public:
  /// Throws if the two clocks disagree on the time that has passed.
  void verify() const;

 private:
  /// MPI_Wtime between two readings of the system's clock, so that an interruption is no error.
  struct Reading {
    double before_seconds;
    double mpi_seconds;
    double after_seconds;
  };
  static Reading read();

  Reading start_ = read();
};

/// Collective. Runs a ClockCheck for long enough to judge the clock before anything is timed.
void require_sound_clocks(const Communicator& ranks);

/// The offset between this rank's clock and the root's at one moment.
struct ClockReading {
  double local_seconds = 0;
  double offset_seconds = 0;  ///< add it to get the root's time
  double error_seconds = 0;   ///< a bound on the offset's error
};

/// Collective. Takes log₂(ranks) rounds of ping-pongs, down a binomial tree.
ClockReading read_root_clock(const Communicator& ranks);

/// Converts a local time between two readings to the root's clock, allowing for drift.
double on_root_clock(double local_seconds, const ClockReading& before, const ClockReading& after);

}  // namespace nbodymark
