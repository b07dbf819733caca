#include "src/sweep/timing/timer.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/sweep/timing/overlap.hpp"

namespace nbodymark {

SeriesTimer::SeriesTimer(const Team& team, SweepBackend& backend, const Series& series,
                         Watchdog& watchdog)
    : team_(team),
      series_(series),
      method_(series.method),
      buffers_(backend, series, team.group.rank()),
      check_(backend, series, buffers_),
      loops_(team, backend, method_, buffers_, check_, watchdog),
      legs_(series.benchmark->legs(method_.messaging, series.ranks)),
      largest_bytes_(
          series.block_bytes(std::ranges::max(series.sizes, {}, &Size::block_elements))) {
  if (method_.overlap != OverlapRule::none)
    clock_step_seconds_ = team.all.max(clock_step_seconds());
}

bool SeriesTimer::is_large() const {
  return method_.large && size_.named_bytes > method_.large->above_bytes;
}

bool SeriesTimer::is_timed(int process_in_group) const {
  return process_in_group < series_.timed_processes();
}

std::uint64_t SeriesTimer::iterations() const {
  if (is_large()) return method_.large.value().iterations;
  return method_.iterations.value_or(method_.repetitions.calls_for(
      series_.block_bytes(size_), largest_bytes_, series_.ranks, call_seconds_));
}

std::uint64_t SeriesTimer::warmup_iterations() const {
  if (is_large()) return method_.large.value().warmup_calls;
  return method_.warmup_calls.value_or(
      std::max(iterations() / 10, std::min<std::uint64_t>(10, iterations())));
}

double SeriesTimer::probe(const Size& size, bool in_place) {
  size_ = size;
  in_place_ = in_place;
  buffers_.select(size, in_place);
  loops_.make_first_call();
  check_.begin();
  for (std::uint64_t pass = 0; pass < std::max<std::uint64_t>(method_.check_passes, 1); ++pass) {
    check_.use_new_data();
    call_seconds_ = check_one_call();
  }
  call_seconds_ = team_.all.max(call_seconds_);
  constexpr std::uint64_t kMostLoops = 4;  // a trial run, the timed one, samples and overlap
  return call_seconds_ * static_cast<double>(method_.batch_calls) *
         static_cast<double>(kMostLoops * iterations() + warmup_iterations()) *
         static_cast<double>(std::max<std::uint64_t>(method_.graph_launches, 1));
}

void SeriesTimer::warm_up() {
  if (!method_.iterations) {
    // IMB's trial run of up to a second, which also brings large messages to their steady state.
    const double trial_calls = std::min(1 / call_seconds_, static_cast<double>(iterations()));
    if (trial_calls >= 2)
      call_seconds_ = team_.all.max(loops_.time(static_cast<std::uint64_t>(trial_calls)));
  }
  if (warmup_iterations() > 0) loops_.time(warmup_iterations());
}

double SeriesTimer::check_one_call() {
  if (check_.is_on()) check_.prepare(0, true);
  const double seconds = loops_.time_one_call();
  check_.inspect();
  return seconds;
}

void SeriesTimer::check_window() {
  const int window = method_.messaging.window;
  const int buffers = window_check_buffers(series_, size_);
  if (buffers == 1) return;
  const int apart = buffers == window ? window : buffers - 1;
  for (int first = 0; first < window; first += apart) {
    buffers_.spread_window(buffers, std::min(first, window - apart));
    check_one_call();
  }
  buffers_.spread_window(1, 0);
}

/// A barrier moves no data, so it is right if no rank leaves it before a late one has entered.
void SeriesTimer::check_barrier() {
  constexpr std::chrono::duration<double> kDelay{2e-3};
  for (const int late : {0, team_.group.size() - 1}) {
    const Stopwatch since_before_delay;
    loops_.time_one_call([&] {
      if (team_.group.rank() == late) std::this_thread::sleep_for(kDelay);
    });
    if (since_before_delay.seconds() < 0.9 * kDelay.count()) check_.mark_wrong();
  }
}

void SeriesTimer::checked(std::uint64_t calls, std::uint64_t rounds,
                          const std::function<void()>& loop) {
  if (!check_.is_on() || method_.checks_each_call) return loop();
  if (!check_.defines_last_of(calls, rounds)) {
    loop();
    check_one_call();  // one more, which shows a library that has gone wrong since the first
    return;
  }
  check_.prepare(calls - 1, calls == 1);
  loop();
  check_.inspect();
}

CallResult SeriesTimer::measure() {
  const ClockCheck clocks;
  // A library that repeats its first result must not pass. The warm-up brings the data to the
  // caches.
  check_.use_new_data();
  if (method_.checks_each_call) buffers_.spread_window(window_check_buffers(series_, size_), 0);
  if (check_.is_on()) check_.prepare(0, true);
  warm_up();
  const std::uint64_t count = iterations();
  const bool judges_arrivals = method_.finds_late_rank && method_.clocks_each_call &&
                               method_.barriers > 0 && series_.groups == 1;
  const ClockReading before = judges_arrivals ? read_root_clock(team_.all) : ClockReading{};
  double own_seconds = 0;
  checked(count * method_.batch_calls, std::max<std::uint64_t>(method_.graph_launches, 1),
          [&] { own_seconds = loops_.time(count); });
  const ClockReading after = judges_arrivals ? read_root_clock(team_.all) : ClockReading{};

  std::vector<Overlap> overlaps;
  if (method_.overlap != OverlapRule::none) {
    Overlap own;
    buffers_.shift_root(method_.shifts_overlapped_root);
    if (method_.overlaps_as_osu && warmup_iterations() > 0)
      loops_.time_overlapped(warmup_iterations(), own_seconds);
    checked(count, 1, [&] { own = loops_.time_overlapped(count, own_seconds); });
    buffers_.shift_root(false);
    own.pure_us = 1e6 * own_seconds;
    overlaps = team_.all.all_gather(own);
  }
  // A second loop, so that its clock readings do not slow the first.
  if (!method_.clocks_each_call && method_.samples_calls)
    checked(count * method_.batch_calls, 1, [&] { loops_.time_each_call(count, 0); });

  clocks.verify();
  check_window();
  if (series_.operation->name.ends_with("barrier") && check_.is_on() && !is_simulated())
    check_barrier();

  const std::vector<double> means_us = team_.all.all_gather(1e6 * own_seconds / legs_);
  CallResult result{combine(0, series_.groups, means_us, overlaps), size_, in_place_};
  for (int group = 0; series_.reports_each_group && group < series_.groups; ++group)
    result.by_group.push_back(combine(group, 1, means_us, overlaps));
  if (method_.clocks_each_call || method_.samples_calls) add_single_calls(result);
  if (judges_arrivals) {
    result.late = find_late_process(team_.all, loops_.arrivals, before, after,
                                    result.times.p50_us.value() * legs_ / 1e6);
  }
  result.wrong_by_rank = wrong_by_rank();
  return result;
}

GroupResult SeriesTimer::combine(int first_group, int groups, std::span<const double> means_us,
                                 std::span<const Overlap> overlaps) const {
  const int first = first_group * series_.processes;
  const int count = groups * series_.processes;
  std::vector<double> timed_us;
  for (int process = first; process < first + count; ++process) {
    if (is_timed(process % series_.processes)) timed_us.push_back(means_us[process]);
  }
  GroupResult result{{iterations(), timed_us.front(), std::ranges::min(timed_us),
                      std::ranges::max(timed_us),
                      std::accumulate(timed_us.begin(), timed_us.end(), 0.0) /
                          static_cast<double>(timed_us.size())}};
  if (!overlaps.empty())
    result.overlap =
        combine_overlaps(overlaps.subspan(first, count), method_.overlap, clock_step_seconds_);
  return result;
}

void SeriesTimer::add_single_calls(CallResult& result) {
  const auto as_reported = [&](std::vector<double> times) {
    for (double& time : times) time = is_timed(team_.group.rank()) ? 1e6 * time / legs_ : 0;
    return times;
  };
  std::vector<double> calls = as_reported(loops_.durations);
  if (method_.keeps_single_calls) {
    result.call_us = result.overlap ? as_reported(loops_.overlapped_durations) : calls;
    team_.all.sum(result.call_us);
    const int timed = series_.groups * series_.timed_processes();
    for (double& time : result.call_us) time /= timed;
  }
  team_.all.max(calls);
  result.times.p50_us = median(calls);
  if (calls.size() >= 100) result.times.p99_us = percentile(calls, 99);
}

std::vector<std::uint64_t> SeriesTimer::wrong_by_rank() const {
  const std::vector<std::uint64_t>& wrong = check_.most_wrong();
  std::vector<std::uint64_t> by_rank(wrong.size() * team_.all.size());
  for (std::size_t local = 0; local < wrong.size(); ++local) {
    const std::vector<std::uint64_t> by_process = team_.all.all_gather(wrong[local]);
    for (std::size_t process = 0; process < by_process.size(); ++process)
      by_rank[process * wrong.size() + local] = by_process[process];
  }
  return by_rank;
}

}  // namespace nbodymark
