#include "src/tune/comparison.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "nbodymark/core/names.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {
namespace {

constexpr std::uint64_t kFewestRounds = 3;
constexpr std::uint64_t kLaterRounds = 15;  // after the confirming ones

constexpr std::array<Named<TuningStage>, 3> kLaterStages{
    {{TuningStage::confirm, "confirm"}, {TuningStage::cold, "cold"}, {TuningStage::gain, "gain"}}};

std::vector<Candidate> with_defaults(SweepBackendKind& kind, const Communicator& team,
                                     std::vector<Candidate> alternatives) {
  std::vector<Candidate> all;
  for (const char* name : {"default", "control"})
    all.push_back(connect_candidate(name, kind, team));
  std::ranges::move(alternatives, std::back_inserter(all));
  return all;
}

double typical_us(const CallTimes& times) { return times.p50_us.value_or(times.most_us); }

}  // namespace

CandidateComparison::CandidateComparison(const TuningContext& context, const Communicator& team,
                                         Series series, std::string option,
                                         std::vector<Candidate> alternatives)
    : context_(context),
      team_(team),
      asked_(series.method),
      series_(std::move(series)),
      option_(std::move(option)),
      candidates_(with_defaults(context.kind, team, std::move(alternatives))),
      multiplexer_(candidates_),
      timer_({team, team}, multiplexer_, series_, context.session.watchdog),
      random_(team.all_gather(std::random_device()()).front()) {}

std::vector<Times> CandidateComparison::run(TuningStage stage, const std::vector<Entry>& entries) {
  std::uint64_t rounds = stage == TuningStage::confirm ? kConfirmingRounds : kLaterRounds;
  if (stage == TuningStage::screen) rounds = context_.screening_rounds;
  multiplexer_.is_cold = stage == TuningStage::cold;
  std::vector<Times> times(entries.size());
  std::vector<std::size_t> running(entries.size());
  std::iota(running.begin(), running.end(), 0);
  std::vector<CollectiveRow> rows;
  for (std::uint64_t round = 0; round < rounds; ++round) {
    std::ranges::shuffle(running, random_);
    for (const std::size_t at : running) {
      const auto result =
          visit(entries[at], stage == TuningStage::cold ? 1 : calls_at(entries[at].size));
      if (result && team_.is_root()) rows.push_back(row_for(stage, entries[at], *result));
      if (!result || result->wrong() > 0U) {
        times[at] = {};
        continue;
      }
      times[at].typical_us.push_back(typical_us(result->times));
      times[at].mean_us.push_back(result->times.mean_us);
    }
    // The first stage drops the candidates that are unlikely to win.
    const bool thins_out =
        stage == TuningStage::screen && round + 1 >= std::max(kFewestRounds, rounds / 3);
    std::erase_if(running, [&](std::size_t at) {
      return times[at].typical_us.empty() ||
             (thins_out && at >= kFirstCandidate && !is_promising(times[at], times[kDefault]));
    });
    if (thins_out && running.size() <= kFirstCandidate &&
        !is_promising(times[kControl], times[kDefault]))
      break;
  }
  context_.session.append(ResultKind::collective, std::move(rows));
  if (stage == TuningStage::screen) {
    for (const double ratio : ratios(times[kControl].mean_us, times[kDefault].mean_us))
      control_gaps_.push_back(std::max(ratio, 1 / ratio));
    context_.session.progress.advance();
  }
  if (team_.is_root())
    context_.session.progress.show(describe_case(series_, entries[0].size), false);
  return times;
}

std::optional<CallResult> CandidateComparison::visit(Entry entry, std::uint64_t calls) {
  if (refused_.contains(entry.candidate)) return std::nullopt;
  const Size& size = series_.sizes[entry.size];
  context_.session.watchdog.watch(
      fmt::format("{} with {} {}", describe_call(series_, size), option_, name_of(entry.candidate)),
      team_.size());
  Method& method = series_.method;
  method.iterations = calls;
  method.warmup_calls = asked_.warmup_calls.value_or(1 + calls / 4);
  // New data, so that what one candidate left in any buffer cannot hide the next one's fault.
  method.first_pass += method.check_passes;
  multiplexer_.connect(entry.candidate);
  const auto probe = [&] { timer_.probe(size, false); };
  if (entry.candidate < kFirstCandidate) {
    probe();
  } else if (team_.first_rank_where(!multiplexer_.try_out(probe).empty()) < team_.size()) {
    refused_.insert(entry.candidate);
    return std::nullopt;
  }
  CallResult result = timer_.measure();
  if (result.wrong() > 0U && wrong_.insert(entry.candidate).second) report_wrong(entry, result);
  return result;
}

/// The same for all candidates, at the default's pace.
std::uint64_t CandidateComparison::calls_at(std::size_t size) {
  constexpr std::uint64_t kFewestCalls = 3;  // that have a median
  if (asked_.iterations) return *asked_.iterations;
  if (!calls_.contains(size)) {
    const double seconds = typical_us(visit({kDefault, size}, kFewestCalls).value().times) / 1e6;
    calls_[size] = std::max(kFewestCalls,
                            asked_.repetitions.calls_for(series_.block_bytes(series_.sizes[size]),
                                                         series_.block_bytes(series_.sizes.back()),
                                                         series_.ranks, seconds));
  }
  return calls_[size];
}

CollectiveRow CandidateComparison::row_for(TuningStage stage, Entry entry,
                                           const CallResult& result) {
  CollectiveRow row = blank_row(context_.transport, series_, result.size);
  row.options.set_word(fmt::format("{}={}", option_, name_of(entry.candidate)));
  if (stage != TuningStage::screen)
    row.options.set(Option::stage, row_of(kLaterStages, stage).name);
  row.hosts = context_.session.job.hosts_of_first(team_.size());
  row.trial = ++trials_[{stage, entry}];
  add_results(series_, result.times, result.wrong(), row);
  return row;
}

void CandidateComparison::report_wrong(Entry entry, const CallResult& result) {
  if (!team_.is_root()) return;
  const auto& by_rank = result.wrong_by_rank;
  const auto rank = static_cast<int>(std::ranges::max_element(by_rank) - by_rank.begin());
  context_.session.report_wrong(
      fmt::format("wrong data from {} with {} {}: {}, most at rank {} on {}",
                  describe_case(series_, entry.size), option_, name_of(entry.candidate),
                  counted(result.wrong().value_or(0), "element"), rank,
                  context_.session.job.host_names[rank / series_.local_ranks()]));
}

std::string describe_case(const Series& series, std::size_t size) {
  return fmt::format("{} on {} ranks", describe_call(series, series.sizes[size]), series.ranks);
}

}  // namespace nbodymark
