#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/tune/rules/advice.hpp"
#include "src/tune/rules/tuning_file.hpp"
#include "src/tune/schedule.hpp"
#include "src/tune/search.hpp"
#include "src/tune/tuning.hpp"

namespace nbodymark {
namespace {

/// A library's times change at thresholds, so nothing is known between sizes that lie far apart.
std::set<std::size_t> sizes_after_gaps(const Series& series) {
  std::set<std::size_t> sizes;
  for (std::size_t at = 1; at < series.sizes.size(); ++at) {
    if (series.sizes[at].block_elements > 2 * series.sizes[at - 1].block_elements) sizes.insert(at);
  }
  return sizes;
}

BlockSizes bytes_of(const Series& series, std::size_t first, std::size_t last) {
  return {series.block_bytes(series.sizes[first]), series.block_bytes(series.sizes[last])};
}

constexpr const char* kNeedsAllSizes =
    "would hold for all sizes, so every doubling from 64 B to 1 MiB over all ranks must be timed";

/// What the series lets the run choose for.
std::vector<TimedRange> timed_ranges(const Series& series, const TuningField& field) {
  const Operation* operation = series.operation;
  if (!field.has_ranges) {
    const bool stands_for_all = field.after_gaps.empty() &&
                                series.block_bytes(series.sizes.front()) <= 64 &&
                                series.total_bytes(series.sizes.back()) >= 1U << 20;
    if (operation->moves_data() && !stands_for_all) return {};
    return {{operation, series.ranks, std::nullopt}};
  }
  std::vector<TimedRange> ranges;
  for (std::size_t first = 0, next = 1; next <= field.sizes; ++next) {
    if (next < field.sizes && !field.after_gaps.contains(next)) continue;
    ranges.push_back({operation, series.ranks, bytes_of(series, first, next - 1)});
    first = next;
  }
  return ranges;
}

class Tuner {
 public:
  Tuner(const TuningContext& context, Library& library, const std::vector<Series>& plan)
      : context_(context), library_(library), plan_(plan) {}

  void run(const Series& series, const Communicator& team) {
    const Operation& operation = *series.operation;
    std::vector<Algorithm> algorithms = library_.algorithms(operation, series.ranks);
    TuningField field{.sizes = series.sizes.size(),
                      .algorithms = algorithms.size(),
                      .has_ranges = library_.has_ranges(operation),
                      .after_gaps = sizes_after_gaps(series)};
    const std::vector<TimedRange> timed = timed_ranges(series, field);
    timed_.insert(timed_.end(), timed.begin(), timed.end());
    for (Algorithm& algorithm : algorithms) {
      if (timed.empty() && algorithm.unfit.empty()) algorithm.unfit = kNeedsAllSizes;
    }
    if (context_.kind.shares_memory_with_library()) {
      field.first_cold = std::ranges::count_if(series.sizes, [&](const Size& size) {
        return series.total_bytes(size) < kLeastReturnedBytes;
      });
    }
    std::vector<Candidate> alternatives;
    for (const Algorithm& algorithm : algorithms) {
      if (algorithm.is_fallback) field.fallback = kFirstCandidate + alternatives.size();
      alternatives.push_back(library_.connect(context_.kind, team, operation, algorithm));
    }
    CandidateComparison comparison(context_, team, series, "algorithm", std::move(alternatives));
    field.is_eligible = [&](std::size_t candidate) {
      return algorithms[candidate - kFirstCandidate].unfit.empty() &&
             !comparison.was_wrong(candidate);
    };
    const TuningOutcome outcome =
        find_ranges(comparison.time_rounds(), field, alpha_per_size(plan_));

    std::vector<TuningRule> rules;
    for (const Range& range : outcome.ranges) {
      rules.push_back({&operation, series.ranks,
                       field.has_ranges ? std::optional(bytes_of(series, range.first, range.last))
                                        : std::nullopt,
                       algorithms[range.candidate - kFirstCandidate]});
    }
    choose(series, team, rules, outcome.ranges);
    control_.add(series, comparison, outcome.control_wins);
    if (outcome.fallback_loss)
      harm_.emplace(&operation, "slow down " + describe_case(series, *outcome.fallback_loss));
    for (std::size_t at = 0; at < algorithms.size(); ++at) {
      const Algorithm& algorithm = algorithms[at];
      if (comparison.was_wrong(kFirstCandidate + at)) {
        wrong_.emplace(&operation, algorithm.number);
        if (algorithm.is_fallback) harm_.emplace(&operation, "give wrong data");
        remark(operation, "never chosen: it gave wrong data", algorithm);
      } else if (comparison.refused().contains(kFirstCandidate + at)) {
        remark(operation, fmt::format("refused by the library on {} ranks", series.ranks),
               algorithm);
      } else if (!algorithm.unfit.empty()) {
        remark(operation, "never chosen: it " + algorithm.unfit, algorithm);
      }
    }
  }

  /// On the root.
  void finish(const std::filesystem::path& file) {
    const std::string withheld = withhold_unsafe_rules();
    TuningFile merged;
    std::string removed;
    context_.session.watchdog.alone("writing " + file.string(), [&] {
      edit_file(file, [&](std::string_view text) {
        merged = read_tuning_file(library_, file, text);
        removed = remove_unsafe(merged.rules);
        for (const TimedRange& timed : timed_) merged.rules = outside_of(timed, merged.rules);
        for (const ChosenRule& choice : chosen_) merged.rules.push_back(choice.rule);
        sort_rules(merged.rules);
        return tuning_file_text(library_, merged);
      });
    });
    for (const auto& [rule, gains] : chosen_) {
      if (!rule.algorithm.warning.empty())
        remark(*rule.operation, "this " + rule.algorithm.warning, rule.algorithm);
    }

    std::string text;
    for (const ProfiledRun& run : context_.profiled) text += application_gain(run, chosen_);
    text += file_summary(file, chosen_.size(), merged.rules.size() - chosen_.size());
    Settings settings = library_.settings(std::filesystem::absolute(file), merged.rules);
    settings.merge(merged.conditions);
    if (!merged.rules.empty()) text += export_line(settings);
    text += gain_table(chosen_) + '\n' + control_.text() + removed + withheld;
    for (const auto& [about, names] : remarks_) {
      text += fmt::format("{} {}: {}.\n", about.first, join({names.begin(), names.end()}, ", "),
                          about.second);
    }
    context_.session.print(text);
  }

 private:
  /// Where the library can load a file now, the gains are those through the file, and a rule that
  /// gains nothing there is dropped. NCCL's plugin cannot choose all that a variable can force.
  void choose(const Series& series, const Communicator& team, const std::vector<TuningRule>& rules,
              const std::vector<Range>& ranges) {
    if (rules.empty()) return;
    std::optional<CandidateComparison> comparison;
    if (std::optional<Candidate> file = library_.connect_by_file(context_.kind, team, rules)) {
      std::vector<Candidate> alternatives;
      alternatives.push_back(std::move(*file));
      comparison.emplace(context_, team, series, "algorithm", std::move(alternatives));
    }
    for (std::size_t at = 0; at < rules.size(); ++at) {
      const std::vector<double> gains =
          comparison ? fresh_gains(comparison->time_rounds(), kFirstCandidate, ranges[at])
                     : ranges[at].gains;
      if (!comparison || geometric_mean(gains) >= std::sqrt(kLeastGain)) {
        chosen_.push_back({rules[at], gains});
      } else {
        remark(*series.operation,
               "dropped where it gained nothing when timed through the tuning file",
               rules[at].algorithm);
      }
    }
  }

  /// Of the rules that the file had. Returns what the user must know.
  std::string remove_unsafe(std::vector<TuningRule>& rules) const {
    std::string text;
    std::erase_if(rules, [&](const TuningRule& rule) {
      std::string reason = rule.algorithm.unfit;
      if (const auto harm = harm_.find(rule.operation); harm != harm_.end())
        reason = "turns the device's own collective off, which would " + harm->second;
      if (wrong_.contains({rule.operation, rule.algorithm.number})) reason = "gave wrong data";
      if (!reason.empty())
        text += fmt::format("The rule for {} was removed: it {}.\n", describe_rule(rule), reason);
      return !reason.empty();
    });
    return text;
  }

  void remark(const Operation& operation, const std::string& what, const Algorithm& algorithm) {
    remarks_[{operation.imb_name, what}].insert(algorithm.name);
  }

  /// What went wrong on any number of ranks counts for all. Returns what the user must know.
  std::string withhold_unsafe_rules() {
    std::erase_if(chosen_, [&](const ChosenRule& choice) {
      return wrong_.contains({choice.rule.operation, choice.rule.algorithm.number});
    });
    std::string text;
    for (const auto& harm : harm_) {
      if (std::erase_if(chosen_,
                        [&](const ChosenRule& one) { return one.rule.operation == harm.first; }))
        text += fmt::format(
            "{} gets no rules: any rule turns the device's own collective off, which would {}.\n",
            harm.first->imb_name, harm.second);
    }
    return text;
  }

  const TuningContext& context_;
  Library& library_;
  const std::vector<Series>& plan_;
  std::vector<TimedRange> timed_;
  std::vector<ChosenRule> chosen_;
  ControlRecord control_;
  std::set<std::pair<const Operation*, int>> wrong_;  ///< and the algorithm's number
  std::map<const Operation*, std::string> harm_;      ///< that the fallback would do
  /// The algorithms that each remark on an operation is about.
  std::map<std::pair<std::string_view, std::string>, std::set<std::string>> remarks_;
};

void require_tuning_file_or_none(const Library& library, const std::filesystem::path& file) {
  constexpr std::size_t kLargestFileBytes = std::size_t{64} << 20;
  require_replaceable(file);
  if (std::filesystem::exists(file))
    read_tuning_file(library, file, read_text_file(file, kLargestFileBytes));
}

/// Removes the series that the library would follow no rule for. Returns the reasons.
std::set<std::string> remove_untunable(std::vector<Series>& plan, const Library& library,
                                       const Job& job) {
  std::set<std::string> reasons;
  std::erase_if(plan, [&](const Series& series) {
    const Operation& operation = *series.operation;
    if (library.algorithms(operation, series.ranks).empty()) {
      reasons.insert(
          fmt::format("the library offers no choice of algorithm for {}", operation.imb_name));
      return true;
    }
    const std::string reason =
        library.skip_reason(operation, series.ranks, job.hosts_of_first(series.processes));
    if (!reason.empty()) reasons.insert(fmt::format("for {}, {}", operation.imb_name, reason));
    return !reason.empty();
  });
  return reasons;
}

}  // namespace

void tune(const TuningContext& context, std::vector<Series> plan, const std::filesystem::path& file,
          bool were_named) {
  const Job& job = context.session.job;
  std::unique_ptr<Library> library;
  job.world.agree([&] {
    library = open_library(context.transport);
    if (job.world.is_root()) require_tuning_file_or_none(*library, file);
    plan = tunable_series(plan);
    for (const std::string& reason : remove_untunable(plan, *library, job)) {
      if (were_named || (plan.empty() && !context.follows_profile)) throw usage_error("{}", reason);
      if (job.world.is_root()) print_note("skipped: " + reason);
    }
  });
  if (plan.empty()) {
    for (const ProfiledRun& run : context.profiled)
      context.session.print(application_gain(run, {}));
    return;
  }
  Tuner tuner(context, *library, plan);
  for_each_series(context.session, plan,
                  [&](const Series& series, const Communicator& team) { tuner.run(series, team); });
  job.world.agree([&] {
    if (job.world.is_root()) tuner.finish(file);
  });
}

}  // namespace nbodymark
