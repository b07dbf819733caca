// A fixed quantum of work, over and over, on every core at once.

#include <algorithm>
#include <span>
#include <utility>

#include "nbodymark/comm/thread_team.hpp"
#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "src/health/check.hpp"

namespace nbodymark {
namespace {

constexpr int kNoiseTrials = 5;
constexpr double kTrialSeconds = 0.5;
constexpr int kLinksPerQuantum = 1024;  // about 5 µs
constexpr std::size_t kMostQuanta = 1 << 18;

struct Noise {
  double lost_percent = 0;
  double longest_pause_us = 0;
};

/// `room` has been touched, so that no page fault counts as a pause.
Noise listen(std::span<float> room) {
  volatile std::uint64_t chain = 0;  // which keeps the work between the clock's readings
  std::size_t count = 0;
  double now = 0;
  for (const Stopwatch stopwatch; now < kTrialSeconds && count < room.size(); ++count) {
    std::uint64_t value = chain;
    for (int link = 0; link < kLinksPerQuantum; ++link) value = mix(value);
    chain = value;
    const double before = std::exchange(now, stopwatch.seconds());
    room[count] = static_cast<float>(now - before);
  }
  const std::span quanta = room.first(count);
  std::ranges::nth_element(quanta, quanta.begin() + std::ssize(quanta) / 2);
  const double median_seconds = quanta[count / 2];
  // A change of the clock rate is no pause, and does not double a quantum.
  double lost_seconds = 0;
  for (const double seconds : quanta)
    lost_seconds += seconds > 2 * median_seconds ? seconds - median_seconds : 0;
  return {100 * lost_seconds / now, 1e6 * (std::ranges::max(quanta) - median_seconds)};
}

class NoiseCheck final : public Check {
 public:
  explicit NoiseCheck(const CheckContext& context) : context_(context) {}

  [[nodiscard]] std::string skip_reason() const override {
    return is_simulated() ? "a simulated host has no cores of its own" : "";
  }

  [[nodiscard]] RowCounts planned_rows() const override {
    return {{ResultKind::probe,
             context_.session.job.world.sum(std::uint64_t{context_.cores.size()}) * kNoiseTrials}};
  }

  void measure(const Suspects& suspects) override {
    const Workers& workers = context_.workers;
    workers.run("the noise check", [&] {
      ThreadTeam team(context_.cores);
      std::vector rooms(team.size(), std::vector<float>(kMostQuanta));
      std::vector<Noise> heard(team.size());
      team.keep_ready([&] {
        for (int done = 0; done < kNoiseTrials; ++done) {
          workers.meet();
          team.run([&](int thread) { heard[thread] = listen(rooms[thread]); });
          record(context_, gather_rows(workers.ranks(), rows_of(heard, ++trial_)), suspects);
        }
      });
    });
  }

 private:
  [[nodiscard]] std::vector<ProbeRow> rows_of(const std::vector<Noise>& heard,
                                              std::uint64_t trial) const {
    std::vector<ProbeRow> rows(heard.size());
    for (std::size_t thread = 0; thread < heard.size(); ++thread) {
      rows[thread] = {.check = "noise",
                      .host = context_.ends.names[context_.ends.own],
                      .part = "core " + format_cpu_list(context_.cores[thread]),
                      .device = device_,
                      .cpu_threads = 1,
                      .trial = trial,
                      .lost_percent = heard[thread].lost_percent,
                      .longest_pause_us = heard[thread].longest_pause_us,
                      .status = Status::ok};
    }
    return rows;
  }

  const CheckContext& context_;
  std::string device_ = cpu_model();
  std::uint64_t trial_ = 0;
};

}  // namespace

std::unique_ptr<Check> noise_check(const CheckContext& context) {
  return std::make_unique<NoiseCheck>(context);
}

}  // namespace nbodymark
