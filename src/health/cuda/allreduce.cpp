// A checked allreduce over all the GPUs of one or more processes.

#include <deque>

#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/gpu/device_error.hpp"
#include "nbodymark/transport/nccl_transport.hpp"
#include "src/health/cuda/pattern_buffer.hpp"

namespace nbodymark {
namespace {

/// It sums 64-bit integers, so that every bit of the result is known whatever NCCL's order.
class CheckedAllreduce {
 public:
  CheckedAllreduce(const Communicator& processes, const AllreduceSetup& setup)
      : processes_(processes),
        setup_(setup),
        locals_(static_cast<int>(setup.gpus.size())),
        bytes_(transfer_bytes(setup.gpus.front())) {}

  void allocate() {
    queues_.reserve(locals_);
    for (const HostGpu& gpu : setup_.gpus) {
      gpu::Queue& queue = queues_.emplace_back(gpu.ordinal);
      terms_.emplace_back(queue, bytes_);
      sums_.emplace_back(queue, bytes_);
    }
  }

  /// Collective.
  GpuTrials run() {
    const Transports transports = make_nccl_transports(processes_, queues_);
    for (const auto& transport : transports) transport->select(*find_operation("allreduce"));
    for (gpu::Queue& queue : queues_) queue.watchers[this] = [this] { throw_if_late(); };
    GpuTrials trials{bytes_};
    for (int trial = 0; trial < kGpuTrials; ++trial) {
      trials.gbs.push_back(run_trial(transports, trial));
      setup_.after_trial();
    }
    for (int local = 0; local < locals_ && trials.fault.empty(); ++local) {
      trials.fault = sums_[local].fault(
          fmt::format("on gpu {} after an allreduce", setup_.gpus[local].number));
    }
    return trials;
  }

 private:
  using Transports = std::vector<std::unique_ptr<NcclTransport>>;

  double run_trial(const Transports& transports, int trial) {
    const int ranks = processes_.size() * locals_;
    gpu::WordPattern sum{};
    for (int rank = 0; rank < ranks; ++rank) {
      const gpu::WordPattern term = pattern_for(mix(setup_.seed, rank), trial);
      sum.factor += term.factor;
      if (rank / locals_ == processes_.rank()) terms_[rank % locals_].write(term);
    }
    const auto allreduce = [&] {
      run_as_nccl_group([&] {
        for (int local = 0; local < locals_; ++local) {
          transports[local]->run({terms_[local].data(), sums_[local].data(),
                                  bytes_ / sizeof(std::uint64_t),
                                  row_of(kDataTypes, TypeId::uint64), Reduction::sum});
        }
      });
    };
    allreduce();  // This one is not timed, and lines the GPUs up for the next.
    in_trial_ = {};
    const double bus_bytes = static_cast<double>(bytes_) * 2 * (ranks - 1) / ranks;
    const double gbs = queued_gbs(queues_.front(), bus_bytes, allreduce);
    for (const PatternBuffer& buffer : sums_) buffer.check(sum);
    gpu::wait_for_all(queues_);
    return gbs;
  }

  /// NCCL waits for ever for a peer that has given up.
  void throw_if_late() const {
    if (setup_.patience_seconds > 0 && in_trial_.seconds() > setup_.patience_seconds) {
      throw gpu::DeviceError(
          fmt::format("an allreduce did not finish in {:.3g} s", setup_.patience_seconds));
    }
  }

  const Communicator& processes_;
  const AllreduceSetup& setup_;
  int locals_;
  std::size_t bytes_;
  std::vector<gpu::Queue> queues_;
  std::deque<PatternBuffer> terms_;
  std::deque<PatternBuffer> sums_;
  Stopwatch in_trial_;
};

}  // namespace

std::string allreduce_skip_reason() { return nccl_skip_reason(); }

GpuTrials time_allreduce(const Communicator& processes, const AllreduceSetup& setup) {
  CheckedAllreduce allreduce(processes, setup);
  std::string error = gpu::device_error_of([&] { allreduce.allocate(); });
  // NCCL's start blocks until all have joined, so none may begin if one cannot.
  if (const int first = processes.first_rank_where(!error.empty()); first < processes.size()) {
    processes.broadcast(error, first);
    return {.fault = error};
  }
  GpuTrials trials;
  error = gpu::device_error_of([&] { trials = allreduce.run(); });
  if (error.empty()) return trials;
  run_aborts();  // NCCL's kernels must end before their buffers are freed.
  return {.fault = error};
}

}  // namespace nbodymark
