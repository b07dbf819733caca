#include "src/report/model/observations.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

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

void read_file(ResultReader& file, const std::string& path, const Selection& selection,
               const ModelColumns& columns, std::vector<Observation>& rows) {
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
  std::vector<std::pair<std::size_t, Cells>> filters;
  for (const auto& [name, values] : selection.where)
    filters.emplace_back(indices({name}).front(), values);
  const auto hosts = file.kind() == ResultKind::other ? std::nullopt : file.column("hosts");

  std::size_t left_out = 0;
  while (file.next()) {
    if (!std::ranges::all_of(filters, [&](const auto& filter) {
          return is_wanted(file.canonical(filter.first), filter.second);
        }))
      continue;
    if (file.state() != RowState::usable) {
      ++left_out;
      continue;
    }
    Observation& row = rows.emplace_back();
    if (hosts) row.hosts = file.canonical(*hosts);
    for (const std::size_t column : groups) row.group.push_back(file.canonical(column));
    for (const std::size_t column : metrics) row.metrics.push_back(file.number(column));
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      // A log may not say how many ranks it had; that counts as one more value, which never varies.
      const auto value = file.kind() == ResultKind::other
                             ? file.number(parameters[at])
                             : parse_number(file.canonical(parameters[at])).value_or(0);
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

}  // namespace

std::vector<Observation> read_observations(const Selection& selection, ModelColumns& columns,
                                           bool complete_columns) {
  std::vector<Observation> rows;
  for (const std::string& path : selection.files) {
    ResultFile file(path, selection, columns.parameters);
    if (columns.parameters.empty() && !file.is_known)
      throw usage_error(
          "{} holds none of the results that this product knows; name its columns with --params "
          "and --metrics",
          path);
    if (complete_columns && &path == selection.files.data()) complete(*file.rows, columns);
    read_file(*file.rows, path, selection, columns, rows);
  }
  if (rows.empty()) {
    throw usage_error("{} gives no rows{}{}", join(selection.files, ", "),
                      selection.where.empty() ? "" : " that pass --where",
                      complete_columns
                          ? "; for a CSV of your own, name its columns with --params and --metrics"
                          : "");
  }
  warn_of_pooled_hosts(rows);
  return rows;
}

}  // namespace nbodymark
