#include <algorithm>
#include <fstream>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/sweep/tuning/rules/advice.hpp"
#include "src/sweep/tuning/schedule.hpp"
#include "src/sweep/tuning/search.hpp"
#include "src/sweep/tuning/tuning.hpp"

namespace nbodymark {
namespace {

class Tuner {
 public:
  Tuner(const Venue& venue, Library& library, const std::vector<Series>& plan)
      : venue_(venue), library_(library), plan_(plan) {}

  void run(const Series& series, const Communicator& team) {
    const Operation& operation = *series.operation;
    const std::vector<Algorithm> algorithms = library_.algorithms(operation, series.ranks);
    TuningField field{.sizes = series.sizes.size(),
                      .algorithms = algorithms.size(),
                      .has_ranges = library_.has_ranges(operation)};
    if (venue_.kind.shares_memory_with_library()) {
      field.first_cold = std::ranges::count_if(series.sizes, [&](const Size& size) {
        return series.total_bytes(size) < kLeastReturnedBytes;
      });
    }
    std::vector<Candidate> rivals;
    for (const Algorithm& algorithm : algorithms) {
      if (algorithm.is_fallback) field.fallback = kFirstRival + rivals.size();
      rivals.push_back(library_.connect(venue_.kind, team, operation, algorithm));
    }
    Contest contest(venue_, team, series, "algorithm", std::move(rivals));
    field.is_eligible = [&](std::size_t candidate) {
      return algorithms[candidate - kFirstRival].unfit.empty() && !contest.was_wrong(candidate);
    };
    const TuningOutcome outcome = find_ranges(contest.race(), field, chance_for_each_size(plan_));

    for (const Range& range : outcome.ranges) {
      const BlockSizes sizes{series.block_bytes(series.sizes[range.first]),
                             series.block_bytes(series.sizes[range.last])};
      chosen_.push_back({{&operation, series.ranks, venue_.session.job.hosts_of_first(team.size()),
                          field.has_ranges ? std::optional(sizes) : std::nullopt,
                          algorithms[range.candidate - kFirstRival]},
                         range.gains});
    }
    control_.add(series, contest, outcome.control_wins);
    if (outcome.fallback_loss)
      harm_.emplace(&operation, "slow down " + describe_case(series, *outcome.fallback_loss));
    for (std::size_t at = 0; at < algorithms.size(); ++at) {
      const Algorithm& algorithm = algorithms[at];
      if (contest.was_wrong(kFirstRival + at)) {
        wrong_.emplace(&operation, algorithm.number);
        if (algorithm.is_fallback) harm_.emplace(&operation, "give wrong data");
        remark(operation, "never chosen: it gave wrong data", algorithm);
      } else if (contest.refused().contains(kFirstRival + at)) {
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
    std::vector<Rule> rules;
    for (const auto& [rule, gains] : chosen_) {
      rules.push_back(rule);
      if (!rule.algorithm.warning.empty())
        remark(*rule.operation, "this " + rule.algorithm.warning, rule.algorithm);
    }
    venue_.session.watchdog.alone("writing " + file.string(),
                                  [&] { replace_file(file, library_.file_text(rules)); });

    std::string text =
        rules.empty()
            ? fmt::format("The default is kept everywhere, so {} changes nothing.", file.string())
            : fmt::format("{} has {} rule(s) that beat the default.", file.string(), rules.size());
    text += " To switch it on, where every host can read it:\n" +
            export_line(library_.settings(std::filesystem::absolute(file), rules)) +
            gain_table(chosen_) + '\n' + control_.text() + withheld;
    for (const auto& [about, names] : remarks_) {
      text += fmt::format("{} {}: {}.\n", about.first, join({names.begin(), names.end()}, ", "),
                          about.second);
    }
    venue_.session.print(text);
  }

 private:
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
        text +=
            fmt::format("{} gets no rules: any rule turns the device's own off, which would {}.\n",
                        harm.first->imb_name, harm.second);
    }
    return text;
  }

  const Venue& venue_;
  Library& library_;
  const std::vector<Series>& plan_;
  std::vector<ChosenRule> chosen_;
  ControlRecord control_;
  std::set<std::pair<const Operation*, int>> wrong_;  ///< and the algorithm's number
  std::map<const Operation*, std::string> harm_;      ///< that the fallback would do
  /// The algorithms that each remark on an operation is about.
  std::map<std::pair<std::string_view, std::string>, std::set<std::string>> remarks_;
};

/// Ours begin with a comment that says so or, for MPICH, with its tree of collectives.
void require_tuning_file_or_none(const std::filesystem::path& file) {
  require_replaceable(file);
  std::string start(100, '\0');
  const auto bytes = std::ifstream(file).read(start.data(), std::ssize(start)).gcount();
  if (bytes == 0 || start.find(", by nbodymark.") != std::string::npos ||
      start.starts_with("{\n \"collective="))
    return;
  throw usage_error("--tune would overwrite {}, which it did not write; name another file",
                    file.string());
}

}  // namespace

void tune(const Venue& venue, std::vector<Series> plan, const std::filesystem::path& file,
          bool were_named) {
  const Job& job = venue.session.job;
  std::unique_ptr<Library> library;
  job.world.agree([&] {
    library = open_library(venue.transport, job.hosts_of_first(job.world.size()));
    if (job.world.is_root()) require_tuning_file_or_none(file);
    plan = for_contests(plan);
    std::set<std::string> lacking;
    std::erase_if(plan, [&](const Series& series) {
      if (!library->algorithms(*series.operation, series.ranks).empty()) return false;
      lacking.emplace(series.operation->imb_name);
      return true;
    });
    if (lacking.empty()) return;
    const std::string reason = fmt::format("the library offers no choice of algorithm for {}",
                                           join({lacking.begin(), lacking.end()}, ", "));
    if (were_named || plan.empty()) throw usage_error("{}", reason);
    if (job.world.is_root()) print_note("skipped: " + reason);
  });
  Tuner tuner(venue, *library, plan);
  for_each_series(venue.session, plan,
                  [&](const Series& series, const Communicator& team) { tuner.run(series, team); });
  job.world.agree([&] {
    if (job.world.is_root()) tuner.finish(file);
  });
}

}  // namespace nbodymark
