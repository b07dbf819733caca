#include "src/report/model/study.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/model/fit_progress.hpp"

namespace nbodymark {
namespace {

using Observations = std::vector<const Observation*>;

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
std::optional<MetricModel> fit_metric(const Observations& rows, std::size_t metric,
                                      const std::string& name, std::vector<std::string>& refusals,
                                      FitProgress& progress) {
  std::map<Configuration, std::vector<double>> values;
  std::size_t not_positive = 0;
  for (const Observation* row : rows) {
    if (row->metrics[metric] > 0.0)
      values[row->configuration].push_back(row->metrics[metric].value());
    not_positive += row->metrics[metric].value_or(1) <= 0 ? 1 : 0;
  }
  if (not_positive > 0)
    print_warning(
        fmt::format("{}: {} value(s) are not above 0, so have no relative error, and are left out",
                    name, not_positive));
  if (values.empty()) return std::nullopt;
  std::vector<Point> points;
  std::set<std::size_t> varying;
  for (const auto& [configuration, repeats] : values) {
    points.push_back({configuration, median(repeats)});
    for (std::size_t at = 0; at < configuration.size(); ++at) {
      if (configuration[at] != points.front().configuration[at]) varying.insert(at);
    }
  }
  constexpr std::size_t kMostPoints = 20'000;
  if (points.size() > kMostPoints)
    throw usage_error("{} has over {} configurations; choose some with --where", name, kMostPoints);
  const std::size_t needed = Model::fewest_points(std::max<std::size_t>(varying.size(), 1));
  if (points.size() >= needed) {
    return with_stray_repeats(
        MetricModel(std::move(points), [&](double share) { progress.show(name, share); }), values);
  }
  refusals.push_back(fmt::format(
      "{} has too few points: {} configuration(s), where {} varying parameter(s) need {}", name,
      points.size(), std::max<std::size_t>(varying.size(), 1), needed));
  return std::nullopt;
}

GroupModels fit_group(const Observations& rows, const ModelColumns& columns,
                      const std::vector<bool>& telling, std::vector<std::string>& refusals,
                      FitProgress& progress) {
  GroupModels fitted{.group = rows.front()->group};
  for (std::size_t at = 0; at < columns.parameters.size(); ++at) {
    std::set<double> values;
    for (const Observation* row : rows) values.insert(row->configuration[at]);
    fitted.measured.emplace_back(values.begin(), values.end());
  }
  std::string where;
  for (std::size_t at = 0; at < telling.size(); ++at) {
    if (telling[at] && !fitted.group[at].empty())
      where += fmt::format("{} {}={}", where.empty() ? " of" : ",", columns.groups[at],
                           fitted.group[at]);
  }
  for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
    fitted.models.push_back(
        fit_metric(rows, metric, columns.metrics[metric] + where, refusals, progress));
    progress.next_model();
  }
  return fitted;
}

void add_known_forms(GroupModels& group, const Observations& rows, const ModelColumns& columns,
                     const ExchangeTimes& sweep) {
  // Rows from before caches were recorded may come first.
  const Observation& row = *std::ranges::max(rows, {}, [](const Observation* each) {
    return each->nbody ? 1 + each->nbody->cache_bytes.size() : 0;
  });
  for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
    auto& model = group.models[metric];
    if (!model) continue;
    std::vector<Point> kept;
    for (std::size_t at = 0; at < model->points.size(); ++at) {
      if (std::ranges::count(model->outliers, at) == 0) kept.push_back(model->points[at]);
    }
    model->step = StepForecast::of(row, kept, columns, metric, sweep);
  }
}

void add_unseen_rows(GroupModels& group, const Observations& rows) {
  for (const Observation* row : rows) {
    GroupModels::Row& out = group.rows.emplace_back(group.predict(row->configuration));
    out.actual = row->metrics;
    for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
      if (!group.models[metric]) continue;
      const std::vector<Point>& points = group.models[metric]->points;
      const auto point =
          std::ranges::lower_bound(points, row->configuration, {}, &Point::configuration);
      if (point == points.end() || point->configuration != row->configuration) continue;
      out.predicted[metric] = group.models[metric]->predict_unseen(point - points.begin());
    }
  }
}

void add_test_rows(std::vector<GroupModels>& groups, const std::vector<Observation>& tests,
                   const Cells& parameters) {
  std::size_t strangers = 0;
  for (const Observation& test : tests) {
    const auto group = std::ranges::find(groups, test.group, &GroupModels::group);
    if (group == groups.end()) {
      ++strangers;
      continue;
    }
    require_within_reach(*group, test.configuration, parameters);
    group->rows.emplace_back(group->predict(test.configuration)).actual = test.metrics;
  }
  if (strangers == tests.size())
    throw usage_error("no row of --test belongs to a group that has a model");
  if (strangers > 0)
    print_warning(
        fmt::format("{} row(s) of --test belong to no group that has a model", strangers));
}

void warn_of_empty_predictions(const GroupModels& group, const ModelColumns& columns) {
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
      print_warning(fmt::format("the formula for {} has no value above 0, and is left empty, at {}",
                                columns.metrics[metric], join(named, "; ")));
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

ModelStudy::ModelStudy(const Selection& selection, const ModelOptions& options)
    : sources(selection, options.test_file), columns(options.columns) {
  sources.pages.complete(columns);
  if (columns.parameters.size() > kMostParameters)
    throw usage_error("--params: a model takes at most {}, and not {}", kMostParameters,
                      join(columns.parameters, ", "));
  for (const std::string& name : columns.parameters) {
    if (std::ranges::count(columns.parameters, lower_case(name), lower_case) > 1)
      throw usage_error("--params names {} twice", name);
  }
  const std::vector<Observation> rows = read_observations(sources.fitted, columns, true);
  if (rows.front().is_ours) origin = Origin::ours;
  if (!sources.pages.empty()) origin = Origin::mummi;
  std::vector<Observations> by_group;
  std::map<Cells, std::size_t> index_of_group;
  std::vector<bool> telling(columns.groups.size());
  for (const Observation& row : rows) {
    if (index_of_group.try_emplace(row.group, by_group.size()).second) by_group.emplace_back();
    by_group[index_of_group[row.group]].push_back(&row);
    for (std::size_t at = 0; at < telling.size(); ++at) {
      telling[at] = telling[at] || at < options.columns.groups.size() ||
                    row.group[at] != rows.front().group[at];
    }
  }

  std::vector<std::string> refusals;
  std::vector<bool> modelled(columns.metrics.size());
  FitProgress progress(by_group.size() * modelled.size());
  for (const Observations& members : by_group) {
    GroupModels group = fit_group(members, columns, telling, refusals, progress);
    if (std::ranges::none_of(group.models, [](const auto& model) { return model.has_value(); }))
      continue;
    for (std::size_t at = 0; at < modelled.size(); ++at)
      modelled[at] = modelled[at] || group.models[at];
    add_known_forms(group, members, columns, sources.sweep);
    group.has_forecasts = options.test_file || !options.predictions.empty();
    if (!group.has_forecasts) add_unseen_rows(group, members);
    groups.push_back(std::move(group));
  }
  if (groups.empty())
    throw usage_error("{}",
                      refusals.empty() ? "no row has a value above 0 to model" : refusals.front());
  std::ranges::for_each(refusals, print_warning);
  for (std::size_t at = 0; at < options.columns.metrics.size(); ++at) {
    if (!modelled[at])
      throw usage_error("--metrics: {} has too few values above 0", columns.metrics[at]);
  }

  if (options.test_file)
    add_test_rows(groups, read_observations(sources.tested, columns, false), columns.parameters);
  keep_where(columns.groups, telling);
  keep_where(columns.metrics, modelled);
  for (GroupModels& group : groups) {
    keep_where(group.group, telling);
    keep_where(group.models, modelled);
    for (GroupModels::Row& row : group.rows) {
      keep_where(row.actual, modelled);
      keep_where(row.predicted, modelled);
    }
    if (!options.predictions.empty()) energy_rule = add_requested_rows(group, columns, options);
    warn_of_empty_predictions(group, columns);
  }
}

}  // namespace nbodymark
