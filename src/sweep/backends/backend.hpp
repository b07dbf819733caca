#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/comm/job.hpp"
#include "nbodymark/core/buffer.hpp"
#include "src/sweep/check/pattern.hpp"

namespace nbodymark {

/// The memory of one rank of a sweep: the host's, or one GPU's.
class Memory {
 public:
  virtual ~Memory() = default;

  /// Filled with zeros, so that no page is first touched while timing.
  virtual Buffer allocate(std::size_t bytes) = 0;
  /// The copy is ordered with the backend's calls.
  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  /// With `as_poison`, it writes the pattern with every bit inverted.
  virtual void fill(const Segment& segment, bool as_poison) = 0;
  virtual std::uint64_t count_wrong(const Segment& segment) = 0;
};

/// Where the libraries differ.
struct BackendRules {
  bool reduce_scatter_to_front;  ///< in place, the result lands in block 0 and not the rank's own
  bool swaps_in_place;           ///< see Benchmark::swaps
  bool root_copies;              ///< see Benchmark::root_only_sends
  bool connects_lazily;          ///< a size's first call may set up connections
};

inline constexpr BackendRules kMpiRules{true, true, false, false};
inline constexpr BackendRules kNcclRules{false, false, true, true};

/// Runs a sweep's calls for this process's ranks. A process has one rank for each GPU that it
/// drives, or else a single rank.
class SweepBackend {
 public:
  using Action = std::function<void()>;

  virtual ~SweepBackend() = default;

  [[nodiscard]] virtual BackendRules rules() const = 0;
  virtual Memory& memory(int local_rank) = 0;
  /// Chooses the operation that run() performs.
  virtual void select(const Operation& operation, const Messaging& messaging) = 0;
  /// Collective. Memory that the partner's one-sided calls reach, between open() and close().
  virtual std::shared_ptr<std::byte> expose(std::size_t /*bytes*/) {
    throw std::logic_error("this backend has no one-sided calls");
  }
  /// Collective. Registers one whole allocation of each local rank, for as long as the result
  /// lives.
  virtual std::shared_ptr<void> register_buffers(std::span<const std::span<std::byte>> /*buffers*/,
                                                 Registration /*kind*/) {
    throw std::logic_error("this backend registers no buffers");
  }
  /// Collective. These two enclose each loop of calls.
  virtual void open() {}
  virtual void close() {}
  /// One call for each local rank. They may still be running afterwards.
  virtual void run(std::span<const Call> calls) = 0;
  /// After this, several threads may use run_from() with calls of that size.
  virtual void get_ready_for(const Call& /*call*/) {}
  /// As run(), for the local ranks from that one on.
  virtual void run_from(int /*first_local_rank*/, std::span<const Call> calls) { run(calls); }
  /// Lets the library take the calls that `calls` makes as one batch.
  virtual void run_as_group(const Action& calls) { calls(); }
  /// Lets running calls move, without waiting for them.
  virtual void poll() {}
  /// Completes all calls.
  virtual void wait() = 0;
  /// Where calls are queued, wait() runs `on_progress` once those made so far have finished. This
  /// holds up the queue for some microseconds.
  virtual void mark_progress(const Action& /*on_progress*/) {}
  /// An action that repeats the calls that `calls` makes: on a GPU, as one graph launch.
  virtual Action record(const Action& calls) { return calls; }
};

/// MPI may allocate a window's memory only if all buffers are on the host.
std::unique_ptr<SweepBackend> make_mpi_backend(const Communicator& processes,
                                               std::shared_ptr<Memory> memory, bool all_on_host);
std::shared_ptr<Memory> make_host_memory();

struct DeviceInfo {
  int ordinal;
  std::string bus_id;
  std::string name;
};

struct Series;

/// A value of --transport.
class SweepBackendKind {
 public:
  virtual ~SweepBackendKind() = default;

  /// What it lacks to run such a call on that many ranks; empty if nothing.
  [[nodiscard]] virtual std::string lacks(const Operation& operation, const Call& call,
                                          int ranks) const = 0;
  /// Changes a planned series to avoid known crashes of the library, with a note for each change.
  virtual void adapt(Series& /*series*/, std::vector<std::string>& /*notes*/) const {}
  /// A fault of the library that explains wrong data in that series; empty if none is known.
  [[nodiscard]] virtual std::string known_fault(const Series& /*series*/) const { return ""; }
  /// The memory that is available for the buffers of one of this process's ranks.
  [[nodiscard]] virtual double available_bytes() const = 0;
  /// Whether the library's temporary buffers come out of that too.
  [[nodiscard]] virtual bool shares_memory_with_library() const = 0;
  [[nodiscard]] virtual DeviceInfo describe_device(int local_rank) const = 0;

  /// Collective. Adds its devices and libraries to the run record.
  virtual void describe(RunRecord& /*record*/) const {}

  /// Collective over `processes`.
  virtual std::unique_ptr<SweepBackend> connect(const Communicator& processes) = 0;
};

std::unique_ptr<SweepBackendKind> host_backend_kind(const Job& job);

// The build chooses the implementation of these.
bool build_has_cuda();
/// Before MPI_Init, for the transport cuda-mpi.
void prepare_cuda_mpi();
/// Collective. Whether any process sees a GPU.
bool has_gpus(const Job& job);
/// Collective. Throws a SharedError that says why, if it cannot run here. Under MPI, a process may
/// keep its own buffers on the host.
std::unique_ptr<SweepBackendKind> gpu_backend_kind(const Job& job, std::string_view transport,
                                                   int gpus, bool own_on_host);

}  // namespace nbodymark
