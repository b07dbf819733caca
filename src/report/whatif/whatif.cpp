#include "nbodymark/report/whatif.hpp"

#include <algorithm>

#include "nbodymark/results/setups.hpp"
#include "src/report/whatif/prediction.hpp"

namespace nbodymark {
namespace {

/// The MPI library and the variables that choose the network. It is empty without a run record.
Setup network_of(const Results& results, RowIndex row) {
  const std::optional<RunRecord>& record = results.runs[results.run_of(row)].record;
  Setup setup = record ? setup_of(*record) : Setup();
  std::erase_if(setup, [](const auto& setting) {
    const std::string& name = setting.first;
    return name != "MPI library" &&
           (name.find('_') == std::string::npos || name.starts_with("OMP_"));
  });
  return setup;
}

/// Whether the run has a setting that only the second sweep has, and none that only the first has.
/// A setting that the run lacks proves nothing, since libraries add their own in MPI_Init.
bool looks_swapped(const Setup& run, const Setup& first, const Setup& second) {
  const auto shares_only_with = [&](const Setup& one, const Setup& other) {
    return std::ranges::any_of(run, [&](const auto& setting) {
      return std::ranges::count(one, setting) > std::ranges::count(other, setting);
    });
  };
  return !first.empty() && shares_only_with(second, first) && !shares_only_with(first, second);
}

}  // namespace

Document what_if(const Results& profile, const Results& from, const Results& to,
                 Messages& messages) {
  const std::vector<ProfiledRun> runs = profiled_runs(profile, messages);
  if (runs.empty()) {
    throw usage_error("{} holds no finished run of nbodymark-profile", profile.files.front().path);
  }
  if (runs.size() < profile.selected.size())
    messages.warn("the prediction leaves out {} that failed",
                  counted(profile.selected.size() - runs.size(), "run"));
  const NetworkTimes before(from);
  const NetworkTimes after(to);
  Section table("predictions", "",
                {{.name = "application", .display = Display::caption, .is_key = true},
                 {.name = "arguments", .display = Display::caption, .is_key = true},
                 {.name = "label", .display = Display::caption, .is_key = true},
                 {.name = "ranks", .is_key = true},
                 {"runtime", "s"},
                 {"predict", "s"},
                 {"low", "s"},
                 {"high", "s"},
                 {"busiest_seconds", "s", Display::not_for_people},
                 {"from_seconds", "s", Display::not_for_people},
                 {"to_seconds", "s", Display::not_for_people},
                 {"doubts", "", Display::not_for_people},
                 {"run_id", "", Display::not_for_people}},
                runs.size() > 1 ? Showing::in_order : Showing::on_request);
  Document document;
  for (const ProfiledRun& run : runs) {
    if (looks_swapped(network_of(profile, run.row), network_of(from, from.selected.front()),
                      network_of(to, to.selected.front()))) {
      throw usage_error(
          "run {} had the MPI library and settings of {}, and not those of {}. Are --from and --to "
          "swapped? If only some runs are meant, choose them with --where",
          profile["run_id"].text(run.row), after.path, before.path);
    }
    const RuntimePrediction one = predict_runtime(run, before, after);
    table.add_row({run.application, profile["arguments"].text(run.row),
                   profile["label"].text(run.row), 1.0 * run.ranks, run.runtime, one.predict,
                   one.low, one.high, run.busiest_seconds, one.before.exposed(),
                   one.after.exposed(), join(one.doubts, " "), profile["run_id"].text(run.row)});
    if (&run != &runs.back()) continue;
    document.headline = {
        fmt::format("{} would take {:.3g} s ({:.3g} to {:.3g}) on the network of {}. {} {:.3g} s.",
                    run.application, one.predict, one.low, one.high, after.path,
                    runs.size() > 1 ? "Its last run took" : "It took", run.runtime)};
    document.headline.insert(document.headline.end(), one.doubts.begin(), one.doubts.end());
  }
  document.sections.push_back(std::move(table));
  return document;
}

}  // namespace nbodymark
