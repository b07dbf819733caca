#include "src/sweep/pairs/round.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "src/sweep/run/rows.hpp"
#include "src/sweep/timing/timer.hpp"

namespace nbodymark {
namespace {

/// Collective, with the ranks that are in no pair too.
RailResult measure(Session& session, const std::optional<Communicator>& two,
                   const std::vector<int>& rail, SweepBackend* backend, const PairCase& timed) {
  Watchdog& watchdog = session.watchdog;
  const std::string activity = describe_call(*timed.series, timed.size);
  std::optional<SeriesTimer> timer;
  double own_seconds = 0;
  if (two) {
    watchdog.watch(activity, rail);
    own_seconds =
        timer.emplace(Team{*two, *two}, *backend, *timed.series, watchdog).probe(timed.size, false);
  }
  watchdog.watch_regrouping("waiting for the other pairs", 0);
  const double longest_seconds = session.job.world.max(own_seconds);

  RailResult own;
  if (two && timer) {
    watchdog.watch(activity, rail);
    const CallResult result = timer->measure();
    own = {result.times,
           result.wrong() ? std::optional(result.wrong_by_rank[two->rank()]) : std::nullopt};
  }
  // One call is a rough guide to many, and a rule of repetitions may spend its whole time.
  watchdog.watch_regrouping("waiting for the other pairs",
                            4 * (longest_seconds + timed.series->method.repetitions.seconds));
  return own;
}

}  // namespace

void time_round(Session& session, SweepBackendKind& kind, const std::vector<Rail>& rails,
                const std::vector<PairCase>& cases,
                const std::function<void(std::size_t, const std::vector<RailResult>&)>& record) {
  const Communicator& world = session.job.world;
  Watchdog& watchdog = session.watchdog;
  std::vector<int> own;
  int place = 0;
  for (const auto& [a, b] : rails) {
    if (a == world.rank() || b == world.rank()) own = {std::min(a, b), std::max(a, b)};
    if (b == world.rank()) place = 1;
  }
  watchdog.watch("setting up pairs", world.size());
  const std::optional<Communicator> two = world.split(own.empty() ? -1 : own.front(), place);
  if (two) watchdog.watch("connecting a pair", own);
  if (!two) watchdog.watch_regrouping("waiting for the other pairs", 0);
  const std::unique_ptr<SweepBackend> backend = two ? kind.connect(*two) : nullptr;

  for (std::size_t at = 0; at < cases.size(); ++at) {
    const std::vector<RailResult> by_rank =
        world.all_gather(measure(session, two, own, backend.get(), cases[at]));
    if (world.is_root()) record(at, by_rank);
  }
}

RailResult result_of(Session& session, const PairCase& timed, const Rail& rail,
                     const std::vector<RailResult>& by_rank) {
  RailResult both{by_rank[rail[0]].times};
  for (const int side : {0, 1}) {
    const std::optional<std::uint64_t> own = by_rank[rail[side]].wrong;
    if (own) both.wrong = both.wrong.value_or(0) + *own;
    if (!(own > 0U)) continue;
    session.report_wrong(fmt::format("wrong data from {} with {}: {} at {}",
                                     describe_call(*timed.series, timed.size),
                                     session.job.describe(rail[1 - side]), counted(*own, "element"),
                                     session.job.describe(rail[side])));
  }
  return both;
}

CollectiveRow pair_row(const std::string& transport, const PairCase& timed, const Endpoints& ends,
                       const EndPair& pair, const RailResult& result, std::uint64_t trial) {
  CollectiveRow row = blank_row(transport, *timed.series, timed.size);
  add_results(*timed.series, result.times, result.wrong, row);
  row.hosts = ends.are_ranks() ? 1 : 2;
  row.host_a = ends.names[pair.first];
  row.host_b = ends.names[pair.second];
  row.trial = trial;
  return row;
}

}  // namespace nbodymark
