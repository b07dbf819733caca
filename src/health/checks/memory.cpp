// STREAM's triad, a = b + factor × c, on all NUMA domains at once. It is the integrators' update.

#include <algorithm>
#include <bit>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/thread_team.hpp"
#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "src/health/check.hpp"

namespace nbodymark {
namespace {

constexpr int kMemoryTrials = 5;
constexpr int kPasses = 3;  // of which a trial keeps the best, as STREAM does
constexpr double kMib = 1 << 20;

/// One thread's three arrays.
class Triad {
 public:
  Triad(std::size_t array_bytes, std::uint64_t seed)
      : count_(array_bytes / sizeof(double)),
        seed_(mix(seed)),
        memory_(host_buffer(3 * array_bytes)),
        a_(reinterpret_cast<double*>(memory_.get())),
        b_(a_ + count_),
        c_(b_ + count_) {}

  /// On the thread that will use them, so that they lie in its domain.
  void fill() {
    for (std::size_t at = 0; at < count_; ++at) {
      a_[at] = 0;
      b_[at] = operand(at);
      c_[at] = operand(count_ + at);
    }
  }

  void run(const cpu::Kernels& kernels, double factor) {
    kernels.update({reinterpret_cast<std::byte*>(a_), reinterpret_cast<std::byte*>(b_), factor,
                    reinterpret_cast<std::byte*>(c_)},
                   0, count_);
  }

  /// The operands too, since the sum may round a flipped bit away.
  [[nodiscard]] bool is_right(double factor) const {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    std::uint64_t flipped = 0;
    for (std::size_t at = 0; at < count_; ++at) {
      const double b = operand(at);
      const double c = operand(count_ + at);
      flipped |= (bits(a_[at]) ^ bits(b + factor * c)) | (bits(b_[at]) ^ bits(b)) |
                 (bits(c_[at]) ^ bits(c));
    }
    return flipped == 0;
  }

 private:
  /// In [1, 2), with every bit of the fraction in use.
  [[nodiscard]] double operand(std::size_t at) const {
    return std::bit_cast<double>(0x3ff0000000000000 | (seed_ + at * 0x9e3779b97f4a7c15) >> 12);
  }

  std::size_t count_;
  std::uint64_t seed_;
  Buffer memory_;
  double* a_;
  double* b_;
  double* c_;
};

class MemoryCheck final : public Check {
 public:
  explicit MemoryCheck(const CheckContext& context)
      : context_(context), domains_(context.threads_by(&CpuLocation::numa_domain)) {
    const Job& job = context.session.job;
    const auto threads = static_cast<double>(job.host.sum(std::uint64_t{context.cores.size()}));
    const double cache_bytes = job.cores.topology().cache_bytes(job.cores.pool()) / threads;
    // STREAM's rule, and a floor for caches that the system does not tell of.
    const double wanted_mib = std::max(std::ceil(4 * cache_bytes / kMib), 16.0);
    // In half of the memory. The least of any host, so that like hosts get like arrays.
    std::array room_mib{std::floor(available_memory_bytes() / 2 / 3 / threads / kMib)};
    job.world.min(room_mib);
    array_bytes_ = static_cast<std::size_t>(std::min(wanted_mib, room_mib[0]) * kMib);
    fits_ = job.world.first_rank_where(2 * room_mib[0] < wanted_mib) == job.world.size();
  }

  [[nodiscard]] std::string skip_reason() const override {
    if (is_simulated()) return "a simulated host has no memory of its own";
    return fits_ ? ""
                 : "a host has too little memory available for arrays much larger than its caches";
  }

  [[nodiscard]] RowCounts planned_rows() const override {
    return {{ResultKind::probe,
             context_.session.job.world.sum(std::uint64_t{domains_.size()}) * kMemoryTrials}};
  }

  void measure(const Suspects& suspects) override {
    const Workers& workers = context_.workers;
    workers.run("the memory check", [&] {
      ThreadTeam team(context_.cores);
      std::vector<Triad> triads;
      triads.reserve(team.size());
      for (int thread = 0; thread < team.size(); ++thread)
        triads.emplace_back(array_bytes_, mix(trial_, thread));
      team.keep_ready([&] {
        team.run([&](int thread) { triads[thread].fill(); });
        for (int done = 0; done < kMemoryTrials; ++done) {
          record(context_, gather_rows(workers.ranks(), run_trial(team, triads)), suspects);
        }
      });
    });
  }

 private:
  std::vector<ProbeRow> run_trial(ThreadTeam& team, std::vector<Triad>& triads) {
    ++trial_;
    std::map<int, double> best_seconds;
    double factor = 0;
    for (int pass = 0; pass < kPasses; ++pass) {
      factor = static_cast<double>(kPasses * trial_ + pass);  // so that a lost store shows
      std::vector<double> seconds(team.size());
      context_.workers.meet();
      const Stopwatch stopwatch;
      team.run([&](int thread) {
        triads[thread].run(kernels_, factor);
        seconds[thread] = stopwatch.seconds();
      });
      for (const auto& [domain, threads] : domains_) {
        const int last = std::ranges::max(threads, {}, [&](int thread) { return seconds[thread]; });
        double& best = best_seconds.try_emplace(domain, HUGE_VAL).first->second;
        best = std::min(best, seconds[last]);
      }
    }
    context_.workers.meet();
    std::vector<int> is_right(team.size());
    team.run([&](int thread) { is_right[thread] = triads[thread].is_right(factor) ? 1 : 0; });

    std::vector<ProbeRow> rows;
    for (const auto& [domain, threads] : domains_) {
      const std::uint64_t bytes = 3 * array_bytes_ * threads.size();
      const bool all_right = std::ranges::all_of(threads, [&](int at) { return is_right[at] > 0; });
      rows.push_back({.check = "memory",
                      .host = context_.ends.names[context_.ends.own],
                      .part = fmt::format("numa {}", domain),
                      .device = device_,
                      .cpu_threads = static_cast<int>(threads.size()),
                      .bytes = bytes,
                      .trial = trial_,
                      .triad_gbs = static_cast<double>(bytes) / best_seconds[domain] / 1e9,
                      .status = ok_if(all_right)});
    }
    return rows;
  }

  const CheckContext& context_;
  std::map<int, std::vector<int>> domains_;
  std::string device_ = cpu_model();
  cpu::Kernels kernels_ = cpu::kernels_for(cpu::available_isas().front(), Precision::fp64);
  std::size_t array_bytes_;  ///< of each thread
  bool fits_;
  std::uint64_t trial_ = 0;
};

}  // namespace

std::unique_ptr<Check> memory_check(const CheckContext& context) {
  return std::make_unique<MemoryCheck>(context);
}

}  // namespace nbodymark
