#include "nbodymark/session/watchdog.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>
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

std::string blame(const Job& job, const std::map<int, std::optional<Note>>& notes,
                  const Note& own) {
  std::uint64_t most_beats = own.beats;
  for (const auto& [rank, note] : notes) {
    if (note && note->activity == own.activity) most_beats = std::max(most_beats, note->beats);
  }
  std::vector<int> all;
  std::vector<int> silent;
  std::vector<int> behind;
  for (const auto& [rank, note] : notes) {
    all.push_back(rank);
    if (!note && rank != job.world.rank()) silent.push_back(rank);
    if (note && note->activity == own.activity && note->beats < most_beats) behind.push_back(rank);
  }
  if (!silent.empty())
    return "no sign of life from " + name_some(job, silent) +
           " (stopped, or unable to write beside the output)";
  if (all.size() == 1) return name_some(job, all) + " is stuck";
  if (all.size() == 2)
    return fmt::format(
        "{} and {} are alive and wait for each other, which points to their link or the library",
        job.describe(all[0]), job.describe(all[1]));
  if (!behind.empty()) return "behind the others: " + name_some(job, behind);
  return "every rank is alive and waiting, which points to the network or the library; "
         "nbodymark-sweep --pairs finds a bad link";
}

}  // namespace

Watchdog::Watchdog(const Job& job, double limit_seconds, const fs::path& output)
    : job_(job), limit_seconds_(limit_seconds) {
  unsigned token = std::random_device()();
  job.world.broadcast(token);
  std::error_code ignored;
  notes_ = (fs::is_other(output, ignored) ? fs::path() : output.parent_path()) /
           fmt::format(".nbodymark-{:08x}", token);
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
  const std::scoped_lock lock(mutex_);
  ++activities_;
  activity_ = std::move(activity);
  ranks_ = std::move(ranks);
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
    if (std::exchange(seen, now) != now || !std::ranges::binary_search(ranks_, job_.world.rank()))
      still = {};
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

  const auto note_of = [&](int other) { return read_note(notes_ / std::to_string(other)); };
  const bool has_written = note_of(rank).has_value();

  // Only the lowest live rank reads them all, and its exit ends the others before they do.
  bool moved = has_moved_after(kTimeForNotes);
  const auto is_alive = [&](int other) { return other == rank || note_of(other); };
  if (!moved && *std::ranges::find_if(ranks_, is_alive) != rank)
    moved = has_moved_after(5 * kTimeForNotes);
  if (moved) {
    fs::remove(own_file, ignored);
    fs::remove(notes_, ignored);
    return;
  }

  std::map<int, std::optional<Note>> notes;
  for (const int other : ranks_) notes[other] = note_of(other);
  if (has_written && !note_of(rank)) {  // another rank has spoken, and cleared the notes
    has_moved_after(kTimeForNotes);
  } else {
    print_error(fmt::format(
        "timed out after {:.1f} s in {}: {}. If so long a wait can be healthy, raise --timeout",
        limit_seconds_ + allowance_seconds_, own.activity, blame(job_, notes, own)));
  }
  fs::remove_all(notes_, ignored);
  std::_Exit(static_cast<int>(ExitCode::failed));
}

}  // namespace nbodymark
