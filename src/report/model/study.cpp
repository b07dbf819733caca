#include "src/report/model/study.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/results/setups.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

/// One group's rows, by configuration.
using Repeats = std::vector<std::pair<Configuration, Rows>>;

Repeats repeats_in(const Observations& seen, RowSpan rows) {
  Repeats repeats;
  for (const RowSpan alike : Groups(rows, seen.parameters))
    repeats.emplace_back(seen.configuration(alike.front()), Rows(alike.begin(), alike.end()));
  return repeats;
}

MetricModel with_stray_repeats(MetricModel model,
                               const std::map<Configuration, std::vector<double>>& values) {
  for (const Point& point : model.points) {
    const auto is_far = [&](double value) {
      return std::abs(std::log(value / model.formula.at(point.configuration))) > model.outlier_gap;
    };
    for (const double repeat : values.at(point.configuration)) {
      if (is_far(repeat) && !is_far(point.value))
        model.stray_repeats.push_back({point.configuration, repeat});
    }
  }
  return model;
}

/// Repeats of a configuration count as one point, at their median.
std::optional<MetricModel> fit_metric(const Repeats& repeats, const DataColumn& metric,
                                      const std::string& name, Cells& refusals,
                                      const std::function<void(double)>& on_progress,
                                      Messages& messages) {
  std::map<Configuration, std::vector<double>> values;
  std::size_t not_positive = 0;
  for (const auto& [configuration, rows] : repeats) {
    std::vector<double> own = metric.numbers(rows);
    not_positive += std::erase_if(own, [](double value) { return value <= 0; });
    if (!own.empty()) values[configuration] = std::move(own);
  }
  if (not_positive > 0) {
    messages.warn("{}: the model leaves out {} not above 0, for which there is no relative error",
                  name, counted(not_positive, "value that is", "values that are"));
  }
  if (values.empty()) return std::nullopt;
  std::vector<Point> points;
  std::set<std::size_t> varying;
  for (const auto& [configuration, own] : values) {
    points.push_back({configuration, median(own)});
    for (std::size_t at = 0; at < configuration.size(); ++at) {
      if (configuration[at] != points.front().configuration[at]) varying.insert(at);
    }
  }
  constexpr std::size_t kMostPoints = 20'000;
  if (points.size() > kMostPoints)
    throw usage_error("{} has over {} configurations; choose some with --where", name, kMostPoints);
  const std::size_t needed = Model::fewest_points(std::max<std::size_t>(varying.size(), 1));
  if (points.size() >= needed) {
    return with_stray_repeats(MetricModel(std::move(points), on_progress), values);
  }
  refusals.push_back(fmt::format(
      "{} has too few points: {}, where a model of {} needs {}. Measure more values of each", name,
      counted(points.size(), "configuration"),
      counted(std::max<std::size_t>(varying.size(), 1), "varying parameter"), needed));
  return std::nullopt;
}

std::vector<std::vector<double>> measured_values(const Repeats& repeats) {
  std::vector<std::vector<double>> measured;
  for (std::size_t at = 0; at < repeats.front().first.size(); ++at) {
    std::set<double> values;
    for (const auto& [configuration, rows] : repeats) values.insert(configuration[at]);
    measured.emplace_back(values.begin(), values.end());
  }
  return measured;
}

void add_known_forms(GroupModels& group, const Results& results, RowSpan rows,
                     const ModelColumns& columns, const ExchangeTimes& sweep) {
  if (results.file_of(rows.front()).kind != ResultKind::nbody) return;
  for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
    auto& own = group.models[metric];
    if (!own) continue;
    std::vector<Point> kept;
    for (std::size_t at = 0; at < own->points.size(); ++at) {
      if (std::ranges::count(own->outliers, at) == 0) kept.push_back(own->points[at]);
    }
    own->step = StepForecast::of(results, rows, kept, columns, metric, sweep);
  }
}

GroupModels::Row& add_measured_row(GroupModels& group, const Observations& seen,
                                   const Configuration& configuration, const Rows& rows) {
  GroupModels::Row& added = group.rows.emplace_back(group.predict(configuration));
  const auto values_of = [&](const DataColumn& column) {
    std::vector<double> values;
    for (const RowIndex row : rows) values.push_back(column.number(row).value_or(NAN));
    return values;
  };
  for (const DataColumn* metric : seen.metrics) {
    added.actual.push_back(values_of(*metric));
    const DataColumn& mummi = seen.results["mummi_" + metric->name];
    added.mummi.push_back(mummi.empty() ? std::vector<double>() : values_of(mummi));
  }
  return added;
}

void add_unseen_rows(GroupModels& group, const Observations& seen, const Repeats& repeats) {
  for (const auto& [configuration, rows] : repeats) {
    GroupModels::Row& added = add_measured_row(group, seen, configuration, rows);
    for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
      const auto& own = group.models[metric];
      if (!own) continue;
      const auto point =
          std::ranges::lower_bound(own->points, configuration, {}, &Point::configuration);
      if (point != own->points.end() && point->configuration == configuration)
        added.predicted[metric] = own->predict_unseen(point - own->points.begin());
    }
  }
}

/// A row is predicted by the models of every setup.
void add_test_rows(std::vector<GroupModels>& groups, const Observations& tests,
                   const Cells& parameters, Messages& messages) {
  if (!setup_column(tests.results, Groups(tests.rows, tests.groups)).empty())
    throw usage_error(
        "--test has runs with different setups, which summary lists; give a file with one of them");
  std::size_t strangers = 0;
  for (const RowSpan rows : Groups(tests.rows, tests.groups)) {
    const Cells cells = tests.group(rows.front());
    bool has_model = false;
    for (GroupModels& group : groups) {
      if (!std::equal(cells.begin(), cells.end(), group.group.begin())) continue;
      has_model = true;
      for (const auto& [configuration, repeats] : repeats_in(tests, rows)) {
        require_within_reach(group, configuration, parameters);
        add_measured_row(group, tests, configuration, repeats);
      }
    }
    strangers += has_model ? 0 : rows.size();
  }
  if (strangers == tests.rows.size())
    throw usage_error("no row of --test belongs to a group that has a model");
  if (strangers > 0)
    messages.warn("the predictions leave out {} of --test whose group has no model",
                  counted(strangers, "row"));
}

/// Unlike runs get a group, and so a model, each.
void keep_setups_apart(Observations& seen, DataColumn& setup, ModelColumns& columns,
                       Messages& messages) {
  ColumnList keys = seen.groups;
  keys.insert(keys.end(), seen.parameters.begin(), seen.parameters.end());
  Groups repeats(seen.rows, keys);
  setup = setup_column(seen.results, repeats);
  if (!setup.empty()) {
    seen.groups.push_back(&setup);
    columns.groups.push_back(setup.name);
    keys.push_back(&setup);
    repeats = Groups(seen.rows, keys);
  }
  warn_of_pooled_differences(seen.results, repeats,
                             "give them a --label, or pick some with --where run_id=ID", messages);
  for (const RowSpan rows : repeats) {
    if (const Groups by_command(rows, {&seen.results["arguments"]}); by_command.size() > 1) {
      messages.warn(
          "runs with different arguments count as repeats, such as {} and {}. Describe the "
          "difference with --param, or give --group-by arguments",
          quote_for_message(seen.results["arguments"].text(by_command[0][0])),
          quote_for_message(seen.results["arguments"].text(by_command[1][0])));
      break;
    }
  }
  const DataColumn& hosts = seen.results["hosts"];
  for (const RowSpan rows : repeats) {
    const std::vector<double> counts = hosts.numbers(rows);
    const auto other = std::ranges::adjacent_find(counts, std::not_equal_to());
    if (other == counts.end()) continue;
    return messages.warn(
        "runs on {} and on {} hosts count as repeats of one configuration; separate them with "
        "--group-by hosts or --where",
        other[0], other[1]);
  }
}

void warn_of_empty_predictions(const GroupModels& group, const ModelColumns& columns,
                               Messages& messages) {
  constexpr std::size_t kMostNamed = 10;
  for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
    std::set<Configuration> empty;
    for (const GroupModels::Row& row : group.rows) {
      const auto& model = group.models[metric];
      if (model && !row.predicted[metric] && !group.unknown_parameter(*model, row.configuration))
        empty.insert(row.configuration);
    }
    Cells named;
    for (const Configuration& configuration : empty) {
      Cells values;
      for (std::size_t at = 0; at < configuration.size(); ++at)
        values.push_back(fmt::format("{}={}", columns.parameters[at], configuration[at]));
      if (named.size() < kMostNamed) named.push_back(join(values, ", "));
    }
    if (empty.size() > kMostNamed)
      named.push_back(fmt::format("{} more", empty.size() - kMostNamed));
    if (!named.empty())
      messages.warn("the formula for {} has no value above 0, and is left empty, at {}",
                    columns.metrics[metric], join(named, "; "));
  }
}

template <class Value>
void keep_where(std::vector<Value>& values, const std::vector<bool>& keep) {
  std::vector<Value> kept;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (keep[at]) kept.push_back(std::move(values[at]));
  }
  values = std::move(kept);
}

}  // namespace

ModelStudy::ModelStudy(const Results& results, const Results* tested, const ModelOptions& options,
                       Messages& messages)
    : columns(options.columns) {
  const bool has_nbody =
      std::ranges::count(results.files, ResultKind::nbody, &ResultFile::kind) > 0;
  std::vector<const ResultFile*> files;
  for (const ResultFile& file : results.files) {
    if (has_nbody && file.kind == ResultKind::collective && !(file.is_log && file.empty())) {
      sweep.add(results, file, messages);
    } else {
      files.push_back(&file);
    }
    if (!file.mummi_metrics.empty()) origin = Origin::mummi;
  }
  if (files.front()->kind != ResultKind::other) origin = Origin::ours;
  complete_columns(results, *files.front(), columns);
  if (columns.parameters.size() > kMostParameters)
    throw usage_error("--params: a model takes at most {} parameters; choose among {}",
                      kMostParameters, join(columns.parameters, ", "));
  Observations seen(results, files, columns, options.columns.parameters.empty(), messages);
  ModelColumns test_columns = columns;
  DataColumn setup;
  if (origin == Origin::ours) keep_setups_apart(seen, setup, columns, messages);
  const Groups by_group(seen.rows, seen.groups);
  std::vector<bool> telling(columns.groups.size());
  for (const RowSpan rows : by_group) {
    for (std::size_t at = 0; at < telling.size(); ++at) {
      telling[at] = telling[at] || at < options.columns.groups.size() ||
                    seen.groups[at]->identity(rows[0]) != seen.groups[at]->identity(seen.rows[0]);
    }
  }

  Cells refusals;
  std::vector<bool> modelled(columns.metrics.size());
  double models_done = 0;
  for (const RowSpan rows : by_group) {
    const Repeats repeats = repeats_in(seen, rows);
    GroupModels group{seen.group(rows.front()), measured_values(repeats)};
    for (const RowIndex row : rows) {
      if (results.file_of(row).kind != ResultKind::profile) continue;
      group.ranks_per_host = std::max(group.ranks_per_host.value_or(1),
                                      std::ceil(results["ranks"].number(row).value_or(1) /
                                                results["hosts"].number(row).value_or(1)));
    }
    Cells told = group.group;
    for (std::size_t at = 0; at < told.size(); ++at) told[at] = telling[at] ? told[at] : "";
    const std::string where = describe(columns.groups, told);
    for (std::size_t metric = 0; metric < modelled.size(); ++metric, ++models_done) {
      const std::string name = columns.metrics[metric] + (where.empty() ? "" : " of " + where);
      const auto on_progress = [&](double share) {
        options.on_progress(
            name, (models_done + share) / static_cast<double>(by_group.size() * modelled.size()));
      };
      group.models.push_back(
          fit_metric(repeats, *seen.metrics[metric], name, refusals, on_progress, messages));
      modelled[metric] = modelled[metric] || group.models.back();
    }
    if (std::ranges::none_of(group.models, [](const auto& own) { return own.has_value(); }))
      continue;
    add_known_forms(group, results, rows, columns, sweep);
    group.has_forecasts = tested != nullptr || !options.predictions.empty();
    if (!group.has_forecasts) add_unseen_rows(group, seen, repeats);
    groups.push_back(std::move(group));
  }
  if (groups.empty())
    throw usage_error("{}",
                      refusals.empty() ? "no row has a value above 0 to model" : refusals.front());
  for (const std::string& refusal : refusals) messages.warn("{}", refusal);
  for (std::size_t at = 0; at < options.columns.metrics.size(); ++at) {
    if (!modelled[at])
      throw usage_error("--metrics: {} has too few values above 0", columns.metrics[at]);
  }

  if (tested != nullptr) {
    const Observations tests(*tested, {&tested->files.front()}, test_columns, false, messages);
    add_test_rows(groups, tests, columns.parameters, messages);
  }
  keep_where(columns.groups, telling);
  keep_where(columns.metrics, modelled);
  for (GroupModels& group : groups) {
    keep_where(group.group, telling);
    keep_where(group.models, modelled);
    for (GroupModels::Row& row : group.rows) {
      keep_where(row.actual, modelled);
      keep_where(row.mummi, modelled);
      keep_where(row.predicted, modelled);
    }
    if (group.has_mummi_values(0))  // its pages list their rows in no order
      std::ranges::stable_sort(group.rows, {}, &GroupModels::Row::configuration);
    if (!options.predictions.empty()) energy_rule = add_requested_rows(group, columns, options);
    warn_of_empty_predictions(group, columns, messages);
  }
}

}  // namespace nbodymark
