#include "nbodymark/session/watchdog.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <utility>

#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/session/deadline.hpp"
#include "src/session/notes.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kTimeForNotes{3};

/// Calls an action when the scope ends, by an exception too.
class AtExit {
 public:
  explicit AtExit(std::function<void()> action) : action_(std::move(action)) {}
  ~AtExit() { action_(); }
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;

 private:
  std::function<void()> action_;
};

std::string timed_out(double seconds, const std::string& where) {
  return fmt::format("timed out after {:.1f} s {}. If such a long wait is normal, raise --timeout",
                     seconds, where);
}

}  // namespace

Watchdog::Watchdog(const Job& job, double limit_seconds, const fs::path& output)
    : job_(job),
      limit_seconds_(limit_seconds),
      folder_(output.parent_path()),
      token_(std::random_device()()) {
  job.world.broadcast(token_);
  std::error_code ignored;
  if (fs::is_other(output, ignored)) folder_.clear();
  watch("setting up", job.world.size(), kStartAllowanceSeconds);
  if (limit_seconds > 0 && !is_simulated())  // a simulator finds its own deadlocks
    thread_ = std::jthread([this](const std::stop_token& stop) { patrol(stop); });
}

void Watchdog::watch(std::string activity, int count, double allowance_seconds) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  watch(std::move(activity), std::move(ranks), allowance_seconds);
}

void Watchdog::watch_regrouping(std::string activity, double allowance_seconds) {
  watch(std::move(activity), job_.world.size(),
        allowance_seconds + limit_seconds_ + 2 * kTimeForNotes.count());
}

void Watchdog::watch(std::string activity, std::vector<int> ranks, double allowance_seconds) {
  {
    const std::scoped_lock lock(mutex_);
    ++activities_;
    activity_ = std::move(activity);
    ranks_ = std::move(ranks);
    allowance_seconds_ = allowance_seconds;
    beats_ = 0;
  }
  if (pulse_is_due_ || allowance_seconds > pulsed_allowance_seconds_) pulse();
}

void Watchdog::run_on_first(const Communicator& group, int count,
                            const std::function<void()>& work) {
  const auto stand_guard = [this](bool does, double allowance_seconds) {
    const std::scoped_lock lock(mutex_);
    ++activities_;
    stands_guard_ = does;
    // Those that work know more, so they get the time to speak first.
    allowance_seconds_ = allowance_seconds + limit_seconds_ + 2 * kTimeForNotes.count();
  };
  if (group.rank() >= count) {
    const bool is_last = group.rank() == group.size() - 1;
    stand_guard(is_last, allowance_seconds_);
    group.sleep_until_woken([&](double seconds) { stand_guard(is_last, seconds); });
    return stand_guard(false, 0);
  }
  {
    const AtExit stop_pulsing([this] { sleepers_ = nullptr; });
    if (group.is_root() && count < group.size() && thread_.joinable()) sleepers_ = &group;
    pulsed_allowance_seconds_ = allowance_seconds_;
    work();
  }
  if (group.is_root()) group.wake_from(count);
}

void Watchdog::pulse() {
  pulse_is_due_ = false;
  pulsed_allowance_seconds_ = allowance_seconds_;
  if (sleepers_ != nullptr) sleepers_->tell_last_sleeper(allowance_seconds_);
}

void Watchdog::alone(std::string cause, const std::function<void()>& work) {
  const auto swap_cause = [&] {
    const std::scoped_lock lock(mutex_);
    own_cause_.swap(cause);
  };
  swap_cause();
  const AtExit swap_back(swap_cause);
  work();
}

void Watchdog::on_timeout(LastWords last_words) {
  const std::scoped_lock lock(mutex_);
  last_words_ = std::move(last_words);
}

void Watchdog::patrol(const std::stop_token& stop) {
  const Seconds interval(std::clamp(limit_seconds_ / 10, 0.01, 1.0));
  std::unique_lock lock(mutex_);
  std::pair<std::uint64_t, std::uint64_t> seen;
  Stopwatch still;
  Stopwatch since_pulse;
  for (Stopwatch nap; !sleep_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });
       nap = {}) {
    if (since_pulse.seconds() > limit_seconds_ / 4) {
      pulse_is_due_ = true;
      since_pulse = {};
    }
    const std::pair now(activities_, beats_.load());
    const bool was_suspended = nap.seconds() > interval.count() + 1;
    const bool is_watched = stands_guard_ || !own_cause_.empty() ||
                            std::ranges::binary_search(ranks_, job_.world.rank());
    if (std::exchange(seen, now) != now || was_suspended || !is_watched) still = {};
    const double limit_seconds = limit_seconds_ + allowance_seconds_;
    if (still.seconds() <= limit_seconds) continue;
    if (own_cause_.empty()) {
      raise_alarm(lock);
    } else {
      const std::string message = timed_out(
          limit_seconds, fmt::format("{}, at {}", own_cause_, job_.describe(job_.world.rank())));
      if (last_words_) last_words_(message, {});
      end_process(message);
    }
  }
}

void Watchdog::raise_alarm(std::unique_lock<std::mutex>& lock) {
  const int rank = job_.world.rank();
  const Note own{activity_, beats_};
  const std::vector<int> ranks = ranks_;
  const double transfer_seconds = limit_seconds_ + allowance_seconds_;
  const std::string where = stands_guard_ ? "asleep, while other ranks work" : "in " + activity_;
  const std::uint64_t activities = activities_;
  const auto has_moved_after = [&](Seconds time) {
    lock.unlock();
    std::this_thread::sleep_for(time);
    lock.lock();
    return activities_ != activities || beats_ != own.beats;
  };
  const fs::path folder = folder_ / fmt::format(".nbodymark-{:08x}", token_);
  const auto file_of = [&](int other) { return folder / std::to_string(other); };
  const auto in_time = [&](const std::function<void()>& file_work) {
    const Deadline deadline(
        2 * kTimeForNotes.count() + 1e-3 * static_cast<double>(ranks.size()), rank == ranks.front(),
        timed_out(transfer_seconds, fmt::format("{}, and the file system of {} does not answer",
                                                where, folder.string())));
    file_work();
  };

  bool has_written = false;
  in_time([&] {
    write_note(file_of(rank), own);
    has_written = read_note(file_of(rank)).has_value();
  });
  // Only the lowest live rank reads them all, and its exit ends the others before they do.
  bool moved = has_moved_after(kTimeForNotes);
  bool is_lowest = true;
  in_time([&] {
    is_lowest = std::ranges::none_of(
        ranks, [&](int other) { return other < rank && read_note(file_of(other)); });
  });
  if (!moved && !is_lowest) moved = has_moved_after(5 * kTimeForNotes);

  std::error_code ignored;
  std::map<int, std::optional<Note>> notes;
  bool another_spoke = false;
  in_time([&] {
    if (moved) {
      fs::remove(file_of(rank), ignored);
      fs::remove(folder, ignored);
      return;
    }
    for (const int other : ranks) notes[other] = read_note(file_of(other));
    another_spoke = has_written && !read_note(file_of(rank));
    fs::remove_all(folder, ignored);
  });
  if (moved) return;
  if (!another_spoke) {
    const std::string message =
        timed_out(transfer_seconds, fmt::format("{}: {}", where, blame(job_, notes, own)));
    if (last_words_) last_words_(message, ranks.size() == 1 ? ranks : silent_ranks(job_, notes));
    end_process(message);
  }
  has_moved_after(kTimeForNotes);
  request_aborts();
  if (has_aborts()) std::this_thread::sleep_for(kTimeForNotes);
  end_job(ExitCode::failed);
}

}  // namespace nbodymark
