#include "nbodymark/comm/clock.hpp"

#include <array>
#include <chrono>
#include <ctime>
#include <limits>
#include <thread>

#include "nbodymark/comm/native.hpp"

namespace nbodymark {
namespace {

constexpr int kClockTag = 4;
constexpr int kRoundTrips = 5;

/// The root's time, and the error in it.
using Answer = std::array<double, 2>;

void answer(MPI_Comm comm, int child, const ClockReading& own) {
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    check_mpi(PMPI_Recv(nullptr, 0, MPI_BYTE, child, kClockTag, comm, MPI_STATUS_IGNORE),
              "MPI_Recv");
    const Answer now{mpi_seconds() + own.offset_seconds, own.error_seconds};
    check_mpi(PMPI_Send(now.data(), 2, MPI_DOUBLE, child, kClockTag, comm), "MPI_Send");
  }
}

/// The parent read its clock within the round trip, so the shortest trip bounds the error best.
ClockReading ask(MPI_Comm comm, int parent) {
  ClockReading best{.error_seconds = std::numeric_limits<double>::infinity()};
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    Answer parents{};
    const double sent = mpi_seconds();
    check_mpi(PMPI_Send(nullptr, 0, MPI_BYTE, parent, kClockTag, comm), "MPI_Send");
    check_mpi(PMPI_Recv(parents.data(), 2, MPI_DOUBLE, parent, kClockTag, comm, MPI_STATUS_IGNORE),
              "MPI_Recv");
    const double half_trip = (mpi_seconds() - sent) / 2;
    if (half_trip + parents[1] < best.error_seconds) {
      best = {sent + half_trip, parents[0] - (sent + half_trip), half_trip + parents[1]};
    }
  }
  return best;
}

/// The monotonic clock that also counts while the machine is suspended.
double system_seconds() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

double mpi_seconds() { return MPI_Wtime(); }

ClockCheck::Reading ClockCheck::read() {
  return {system_seconds(), mpi_seconds(), system_seconds()};
}

void ClockCheck::verify() const {
  constexpr double kTolerance = 0.01;
  constexpr double kResolutionSeconds = 5e-6;  // many libraries count whole microseconds
  const Reading now = read();
  const double elapsed = now.mpi_seconds - start_.mpi_seconds;
  const double least = now.before_seconds - start_.after_seconds;
  const double most = now.after_seconds - start_.before_seconds;
  if ((elapsed >= least * (1 - kTolerance) - kResolutionSeconds &&
       elapsed <= most * (1 + kTolerance) + kResolutionSeconds) ||
      is_simulated())
    return;
  throw run_error(
      "MPI_Wtime counted {:.3g} s while the system's monotonic clock counted {:.3g} s, so no time "
      "that it gives can be trusted. Check the MPI library's timer and the host's clock source",
      elapsed, least);
}

void require_sound_clocks(const Communicator& ranks) {
  if (is_simulated()) return;
  ranks.agree([] {
    const ClockCheck clocks;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    clocks.verify();
  });
}

ClockReading read_root_clock(const Communicator& ranks) {
  ClockReading reading{.local_seconds = mpi_seconds()};
  const int rank = ranks.rank();
  for (int informed = 1; informed < ranks.size(); informed *= 2) {
    if (rank < informed && rank + informed < ranks.size()) {
      answer(ranks.native().handle, rank + informed, reading);
    } else if (rank >= informed && rank < 2 * informed) {
      reading = ask(ranks.native().handle, rank - informed);
    }
  }
  return reading;
}

double on_root_clock(double local_seconds, const ClockReading& before, const ClockReading& after) {
  const double span = after.local_seconds - before.local_seconds;
  const double way = span > 0 ? (local_seconds - before.local_seconds) / span : 0;
  return local_seconds + before.offset_seconds +
         way * (after.offset_seconds - before.offset_seconds);
}

}  // namespace nbodymark
