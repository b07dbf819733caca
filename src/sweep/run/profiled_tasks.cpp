#include "src/sweep/run/profiled_tasks.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "nbodymark/results/load.hpp"

namespace nbodymark {
namespace {

struct UsedSize {
  std::size_t operation;  ///< into operations()
  int ranks;
  std::uint64_t bytes;

  auto operator<=>(const UsedSize&) const = default;
};

std::vector<UsedSize> read_used_sizes(SweepRequest& request) {
  Messages messages;
  Selection selection;
  selection.add(request.profile_file.value());
  const Results results = load(selection, {.numbers = profile_columns()}, messages);
  const std::vector<ProfiledRun> runs = profiled_runs(results, messages);
  messages.flush();
  if (runs.empty())
    throw usage_error("--profile: {} holds no finished run of nbodymark-profile",
                      request.profile_file.value().string());
  std::set<UsedSize> used;
  for (const ProfiledRun& run : runs) {
    std::erase_if(request.profiled, [&](const ProfiledRun& earlier) {
      return earlier.application == run.application;
    });
    request.profiled.push_back(run);
    for (const CallsRow& calls : run.calls) {
      if (const std::optional<TimedAs> timed = timed_as(calls, run.ranks))
        used.insert({static_cast<std::size_t>(timed->operation - operations().data()), timed->ranks,
                     timed->bytes});
    }
  }
  return {used.begin(), used.end()};
}

/// Of many ascending sizes, keeps the least and the largest of each doubling.
void thin_out(std::vector<std::uint64_t>& sizes) {
  constexpr std::size_t kFew = 16;
  if (sizes.size() <= kFew) return;
  std::vector<std::uint64_t> kept{sizes.front()};
  for (std::size_t at = 1; at < sizes.size(); ++at) {
    if (at + 1 == sizes.size() || std::bit_width(sizes[at - 1]) != std::bit_width(sizes[at + 1]))
      kept.push_back(sizes[at]);
  }
  sizes = std::move(kept);
}

}  // namespace

std::string profiled_operations() {
  std::vector<std::string> names{"sendrecv"};
  for (const Operation& operation : operations()) {
    if (operation.is_collective() && !operation.one_sided && !operation.is_nonblocking())
      names.emplace_back(operation.name);
  }
  return join(names, " ");
}

void follow_profile(Session& session, SweepRequest& request) {
  const Communicator& world = session.job.world;
  std::vector<UsedSize> used;
  world.agree([&] {
    if (!world.is_root()) return;
    session.watchdog.alone("reading the profile", [&] { used = read_used_sizes(request); });
    const auto widest = std::ranges::max_element(used, {}, &UsedSize::ranks);
    if (widest != used.end() && widest->ranks > world.size())
      throw usage_error(
          "the profile has calls on {} ranks, and this run has {}. Start it on as many ranks as "
          "the application's largest run",
          widest->ranks, world.size());
  });
  world.broadcast(used);
  std::set<std::uint64_t> all_sizes;
  for (Task& task : request.tasks) {
    for (const UsedSize& size : used) {
      if (&operations()[size.operation] == task.operation)
        task.bytes_by_ranks[size.ranks].push_back(size.bytes);
    }
    for (auto& [ranks, sizes] : task.bytes_by_ranks) {
      thin_out(sizes);
      all_sizes.insert(sizes.begin(), sizes.end());
    }
  }
  std::erase_if(request.tasks, [](const Task& task) { return task.bytes_by_ranks.empty(); });
  request.sizes.bytes = {all_sizes.begin(), all_sizes.end()};
  if (all_sizes.empty()) request.sizes.bytes = {0};
}

}  // namespace nbodymark
