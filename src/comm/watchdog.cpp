#include "nbodymark/comm/watchdog.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <random>
#include <utility>

#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kTimeForNotes{3};

/// What a stuck rank was doing, and for how many beats.
struct Note {
  std::string activity;
  std::uint64_t beats = 0;

  bool operator==(const Note&) const = default;
};

std::optional<Note> read_note(const fs::path& file) {
  std::ifstream stream(file);
  Note note;
  return std::getline(stream, note.activity) >> note.beats ? std::optional(note) : std::nullopt;
}

std::string name_some(const Job& job, const std::vector<int>& ranks) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(ranks.size(), kMostNamed); ++at)
    names.push_back(job.describe(ranks[at]));
  return join(names, ", ") +
         (ranks.size() > kMostNamed ? fmt::format(" and {} more", ranks.size() - kMostNamed) : "");
}

std::string blame(const Job& job, const std::vector<std::optional<Note>>& notes, const Note& own) {
  std::uint64_t most_beats = own.beats;
  for (const auto& note : notes) {
    if (note && note->activity == own.activity) most_beats = std::max(most_beats, note->beats);
  }
  std::vector<int> silent;
  std::vector<int> behind;
  for (int rank = 0; rank < std::ssize(notes); ++rank) {
    if (!notes[rank] && rank != job.world.rank()) silent.push_back(rank);
    if (notes[rank] && notes[rank]->activity == own.activity && notes[rank]->beats < most_beats)
      behind.push_back(rank);
  }
  if (!silent.empty())
    return "no sign of life from " + name_some(job, silent) +
           " (stopped, or unable to write beside the output)";
  if (!behind.empty()) return "behind the others: " + name_some(job, behind);
  return "every rank is alive and waiting, which points to the network or the library";
}

}  // namespace

Watchdog::Watchdog(const Job& job, double limit_seconds, const fs::path& output)
    : job_(job), limit_seconds_(limit_seconds) {
  unsigned token = std::random_device()();
  job.world.broadcast(token);
  std::error_code ignored;
  notes_ = (fs::is_other(output, ignored) ? fs::path() : output.parent_path()) /
           fmt::format(".nbodymark-{:08x}", token);
  if (limit_seconds > 0)
    thread_ = std::jthread([this](const std::stop_token& stop) { patrol(stop); });
}

void Watchdog::watch(std::string activity, int ranks, double allowance_seconds) {
  const std::scoped_lock lock(mutex_);
  ++activities_;
  activity_ = std::move(activity);
  ranks_ = ranks;
  allowance_seconds_ = allowance_seconds;
  beats_ = 0;
}

void Watchdog::patrol(const std::stop_token& stop) {
  const Seconds interval(std::clamp(limit_seconds_ / 10, 0.01, 1.0));
  std::unique_lock lock(mutex_);
  std::pair<std::uint64_t, std::uint64_t> seen;
  Stopwatch still;
  while (!sleep_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    const std::pair now(activities_, beats_.load());
    if (std::exchange(seen, now) != now || job_.world.rank() >= ranks_) still = {};
    if (still.seconds() > limit_seconds_ + allowance_seconds_) raise_alarm(lock);
  }
}

void Watchdog::raise_alarm(std::unique_lock<std::mutex>& lock) {
  const int rank = job_.world.rank();
  const Note own{activity_, beats_};
  const std::uint64_t activities = activities_;
  const auto has_moved_after = [&](Seconds time) {
    lock.unlock();
    std::this_thread::sleep_for(time);
    lock.lock();
    return activities_ != activities || beats_ != own.beats;
  };
  std::error_code ignored;
  fs::create_directory(notes_, ignored);
  const fs::path own_file = notes_ / std::to_string(rank);
  std::ofstream(own_file) << own.activity << '\n' << own.beats << '\n';

  // Only the lowest live rank reads them all, and its exit ends the others before they do.
  bool moved = has_moved_after(kTimeForNotes);
  for (int lower = 0; lower < rank && !moved; ++lower) {
    if (!read_note(notes_ / std::to_string(lower)) && fs::exists(notes_, ignored)) continue;
    moved = has_moved_after(5 * kTimeForNotes);
    break;
  }
  if (moved) {
    fs::remove(own_file, ignored);
    fs::remove(notes_, ignored);
    return;
  }
  std::vector<std::optional<Note>> notes(ranks_);
  for (int other = 0; other < ranks_; ++other)
    notes[other] = read_note(notes_ / std::to_string(other));
  print_error(fmt::format(
      "timed out after {:g} s in {}: {}. If so long a wait can be healthy, raise --timeout",
      limit_seconds_, own.activity, blame(job_, notes, own)));
  fs::remove_all(notes_, ignored);
  std::_Exit(static_cast<int>(ExitCode::failed));
}

}  // namespace nbodymark
