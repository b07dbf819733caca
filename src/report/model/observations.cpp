#include "src/report/model/observations.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "src/report/dataset/setups.hpp"

namespace nbodymark {
namespace {

constexpr double kUnknown = -1;  // a parameter's cell is empty, as the ranks of OSU's log are

bool holds(const Cells& names, const std::string& name) {
  return std::ranges::count(names, lower_case(name), lower_case) > 0;
}

void complete(const ResultReader& file, ModelColumns& columns) {
  if (file.kind() == ResultKind::other) {
    if (columns.metrics.empty()) throw usage_error("name the columns to model with --metrics");
    return;
  }
  if (columns.parameters.empty()) columns.parameters = format_of(file.kind()).parameters;
  if (columns.metrics.empty()) {
    columns.metrics = format_of(file.kind()).modelled;
    std::erase_if(columns.metrics, [&](const std::string& name) { return !file.column(name); });
  }
  // These follow from the parameters.
  const Cells spanned{"hosts", "gpus", "total_bytes",
                      holds(columns.parameters, "total_bytes") ? "bytes" : ""};
  for (const std::string& name : key_columns_of(file.kind())) {
    if (file.column(name) && !holds(columns.parameters, name) && !holds(columns.groups, name) &&
        !holds(spanned, name))
      columns.groups.push_back(name);
  }
}

std::optional<double> parameter_value(ResultReader& file, std::size_t column) {
  if (file.kind() == ResultKind::other) return file.number(column);
  const std::string cell = file.canonical(column);
  return cell.empty() ? std::nullopt : std::optional(parse_number(cell).value_or(-1));
}

/// What the run records beside the files say, by run_id.
using Plans = std::map<std::string, LaunchPlan>;

NbodyFacts nbody_facts(ResultReader& file, const Plans& plans, const std::string& run_id) {
  const auto number = [&](std::string_view name) {
    const auto column = file.column(name);
    return column ? parse_number(file.text(*column)).value_or(0) : 0;
  };
  const double evaluations =
      std::round(number("interactions_per_second") * number("seconds_per_step") /
                 (number("N") * (number("N") - 1)));
  constexpr double kOfDefaultIntegrator = 4;
  NbodyFacts facts{std::isnormal(evaluations) ? evaluations : kOfDefaultIntegrator};
  if (const auto plan = plans.find(run_id); plan != plans.end() && !plan->second.hosts.empty()) {
    const auto& bytes = plan->second.hosts.front().cache_bytes;
    facts.cache_bytes.assign(bytes.begin(), bytes.end());
  }
  return facts;
}

void read_file(ResultReader& file, const std::string& path, const Selection& selection,
               const ModelColumns& columns, const Plans& plans, std::vector<Observation>& rows) {
  const auto indices = [&](const Cells& names) {
    std::vector<std::size_t> found;
    for (const std::string& name : names) {
      if (!file.column(name))
        throw usage_error("{} has no column named {}", path, quote_for_message(name));
      found.push_back(file.column(name).value());
    }
    return found;
  };
  const auto parameters = indices(columns.parameters);
  const auto metrics = indices(columns.metrics);
  const auto groups = indices(columns.groups);
  std::vector<std::pair<std::size_t, ColumnFilter>> filters;
  for (const ColumnFilter& filter : selection.where)
    filters.emplace_back(indices({filter.column}).front(), filter);
  const bool is_ours = file.kind() != ResultKind::other;
  const auto hosts = is_ours ? file.column("hosts") : std::nullopt;
  const auto run_id = is_ours ? file.column("run_id") : std::nullopt;

  std::size_t left_out = 0;
  while (file.next()) {
    if (!std::ranges::all_of(filters, [&](const auto& filter) {
          return filter.second.passes(file.canonical(filter.first));
        }))
      continue;
    if (file.state() != RowState::usable) {
      ++left_out;
      continue;
    }
    Observation& row = rows.emplace_back();
    row.is_ours = is_ours;
    if (run_id) row.run_id = file.canonical(*run_id);
    if (file.kind() == ResultKind::nbody) row.nbody = nbody_facts(file, plans, row.run_id);
    if (hosts) row.hosts = file.canonical(*hosts);
    for (const std::size_t column : groups) row.group.push_back(file.canonical(column));
    for (const std::size_t column : metrics) row.metrics.push_back(file.number(column));
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      const auto value = parameter_value(file, parameters[at]);
      if (!value && is_ours) {
        row.configuration.push_back(kUnknown);
        continue;
      }
      if (!(value >= 0.0))
        throw file.error(
            fmt::format("the parameter {} must be a number of 0 or more", columns.parameters[at]));
      row.configuration.push_back(*value);
    }
  }
  if (left_out > 0)
    print_warning(
        fmt::format("{}: {} row(s) are wrong or failed, and enter no figure", path, left_out));
}

/// A default parameter that no row has is dropped. Otherwise a row without it cannot be placed.
void settle_unknown_parameters(std::vector<Observation>& rows, Cells& parameters,
                               bool are_defaults) {
  for (std::size_t at = parameters.size(); at-- > 0;) {
    const auto lacks = [&](const Observation& row) { return row.configuration[at] == kUnknown; };
    const std::string remedy =
        lower_case(parameters[at]) == "ranks" ? "; supply it with --ranks" : "";
    if (!std::ranges::all_of(rows, lacks)) {
      if (const auto count = std::erase_if(rows, lacks); count > 0)
        print_warning(fmt::format("{} row(s) have no value of the parameter {}, and are left out{}",
                                  count, parameters[at], remedy));
      continue;
    }
    const std::string fault = fmt::format("no row has a value of the parameter {}", parameters[at]);
    if (!are_defaults || parameters.size() == 1) throw usage_error("{}{}", fault, remedy);
    print_warning(fmt::format("{}, so the model does without it{}", fault, remedy));
    const auto offset = static_cast<std::ptrdiff_t>(at);
    parameters.erase(parameters.begin() + offset);
    for (Observation& row : rows) row.configuration.erase(row.configuration.begin() + offset);
  }
}

void warn_of_pooled_hosts(const std::vector<Observation>& rows) {
  std::map<std::pair<Cells, std::vector<double>>, std::string> first_hosts;
  for (const Observation& row : rows) {
    if (row.hosts.empty()) continue;
    const std::string& first =
        first_hosts.try_emplace({row.group, row.configuration}, row.hosts).first->second;
    if (first == row.hosts) continue;
    print_warning(
        fmt::format("runs on {} and on {} host(s) count as repeats of one configuration; part them "
                    "with --group-by hosts or --where",
                    first, row.hosts));
    return;
  }
}

void warn_of_unlike_repeats(const std::vector<Observation>& rows, const Plans& plans) {
  std::vector<LaunchFacts> launches;
  std::map<std::string, int> number_of_run;
  for (const auto& [run_id, plan] : plans) {
    number_of_run[run_id] = static_cast<int>(launches.size());
    launches.push_back({run_id, plan.time, setup_of(plan)});
  }
  std::map<std::pair<Cells, Configuration>, std::set<int>> repeats;
  for (const Observation& row : rows) {
    if (const auto known = number_of_run.find(row.run_id); known != number_of_run.end())
      repeats[{row.group, row.configuration}].insert(known->second);
  }
  PooledLaunches pooled;
  for (const auto& [place, pool] : repeats) pooled.pools.insert(pool);
  pooled.warn_if_unlike(launches, "give them a --label, or pick some with --where run_id=ID");
}

}  // namespace

std::vector<Observation> read_observations(const Selection& selection, ModelColumns& columns,
                                           bool complete_columns) {
  const bool are_defaults = columns.parameters.empty();
  std::vector<Observation> rows;
  Plans plans;
  for (const std::string& path : selection.files) {
    ResultFile file(path, selection, columns.parameters);
    if (columns.parameters.empty() && !file.is_known)
      throw usage_error(
          "{} holds none of the results that this product knows; name its columns with --params "
          "and --metrics",
          path);
    if (complete_columns && &path == selection.files.data()) complete(*file.rows, columns);
    if (file.rows->column("run_id")) {
      for (const LaunchPlan& plan : read_launch_plans(find_run_records(path)))
        plans[plan.run_id] = plan;
    }
    read_file(*file.rows, path, selection, columns, plans, rows);
  }
  if (rows.empty()) {
    throw usage_error("{} gives no rows{}{}", join(selection.files, ", "),
                      selection.where.empty() ? "" : " that pass --where",
                      complete_columns
                          ? "; for a CSV of your own, name its columns with --params and --metrics"
                          : "");
  }
  settle_unknown_parameters(rows, columns.parameters, are_defaults);
  warn_of_pooled_hosts(rows);
  warn_of_unlike_repeats(rows, plans);
  return rows;
}

}  // namespace nbodymark
