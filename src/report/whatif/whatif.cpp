#include "nbodymark/report/whatif.hpp"

#include "src/report/whatif/prediction.hpp"

namespace nbodymark {

Document what_if(const Results& profile, const Results& from, const Results& to,
                 Messages& messages) {
  const std::vector<ProfiledRun> runs = profiled_runs(profile, messages);
  if (runs.empty()) {
    throw usage_error("{} holds no finished run of nbodymark-profile", profile.files.front().path);
  }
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
