#include "src/report/model/observations.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

bool holds(const Cells& names, const std::string& name) {
  return std::ranges::count(names, lower_case(name), lower_case) > 0;
}

/// The parameters are `proc` and the numbers that vary, and the groups are the texts that vary.
void complete_from_mummi(const Results& results, ModelColumns& columns) {
  const bool needs_metrics = columns.metrics.empty();
  const bool needs_parameters = columns.parameters.empty();
  for (const ResultFile& file : results.files) {
    for (const std::string& name : file.mummi_metrics) {
      if (needs_metrics && !holds(columns.metrics, name)) columns.metrics.push_back(name);
    }
    for (const std::string& name : file.mummi_properties) {
      const DataColumn& column = results[name];
      const bool has_one_value = column.count_of_codes() <= 2;
      if ((has_one_value && name != "proc") || holds(columns.groups, name)) continue;
      // Text among numbers is damage, which the reader of a parameter then names.
      if (column.numbers(results.rows).empty()) {
        columns.groups.push_back(name);
      } else if (needs_parameters && !holds(columns.parameters, name)) {
        columns.parameters.push_back(name);
      }
    }
  }
}

/// The parameters are the ranks and the numbers that vary, and the groups are the other --params.
void complete_from_profiles(const Results& results, ModelColumns& columns) {
  const bool needs_parameters = columns.parameters.empty();
  Cells names{"ranks", "cpu_threads"};
  for (const ResultFile& file : results.files)
    names.insert(names.end(), file.parameters.begin(), file.parameters.end());
  for (const std::string& name : names) {
    if (holds(columns.parameters, name) || holds(columns.groups, name)) continue;
    const DataColumn& column = results[name];
    const bool is_number = !column.numbers(results.selected).empty() &&
                           std::ranges::all_of(results.selected, [&](RowIndex row) {
                             return column.number(row) || column.text(row).empty();
                           });
    const bool varies = Groups(results.selected, {&column}).size() > 1;
    if (needs_parameters && is_number && (varies || name == "ranks")) {
      columns.parameters.push_back(name);
    } else if (varies) {
      columns.groups.push_back(name);
    }
  }
}

/// A default parameter that no row has is dropped. Otherwise a row without it cannot be placed.
void settle_unknown_parameters(const Results& results, Rows& rows, Cells& parameters,
                               bool are_defaults, Messages& messages) {
  for (std::size_t at = parameters.size(); at-- > 0;) {
    const DataColumn& column = results[parameters[at]];
    const auto lacks = [&](RowIndex row) {
      return column.identity(row) == 0 && results.file_of(row).kind != ResultKind::other;
    };
    const std::string remedy =
        lower_case(parameters[at]) == "ranks" ? "; supply it with --ranks" : "";
    if (!std::ranges::all_of(rows, lacks)) {
      if (const auto count = std::erase_if(rows, lacks); count > 0)
        messages.warn("the model leaves out {} without a value of the parameter {}{}",
                      counted(count, "row"), parameters[at], remedy);
      continue;
    }
    const std::string fault = fmt::format("no row has a value of the parameter {}", parameters[at]);
    if (!are_defaults || parameters.size() == 1) throw usage_error("{}{}", fault, remedy);
    messages.warn("{}, so the model does without it{}", fault, remedy);
    parameters.erase(parameters.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

}  // namespace

void complete_columns(const Results& results, const ResultFile& first, ModelColumns& columns) {
  complete_from_mummi(results, columns);
  for (const ResultFile& file : results.files) {
    if (columns.parameters.empty() && file.is_log && file.empty()) {
      throw usage_error(
          "{} holds none of the results that nbodymark knows; name its columns with --params and "
          "--metrics",
          file.path);
    }
  }
  if (first.kind == ResultKind::other) {
    if (columns.metrics.empty()) throw usage_error("name the columns to model with --metrics");
    return;
  }
  if (first.kind == ResultKind::profile) complete_from_profiles(results, columns);
  if (columns.parameters.empty()) columns.parameters = format_of(first.kind).parameters;
  if (columns.metrics.empty()) {
    columns.metrics = format_of(first.kind).modelled;
    std::erase_if(columns.metrics,
                  [&](const std::string& name) { return !first.has_column(name); });
  }
  // These follow from the parameters.
  const Cells spanned{"hosts", "gpus", "total_bytes", "arguments",
                      holds(columns.parameters, "total_bytes") ? "bytes" : ""};
  for (const std::string& name : key_columns_of(first.kind)) {
    if (first.has_column(name) && !holds(columns.parameters, name) &&
        !holds(columns.groups, name) && !holds(spanned, name))
      columns.groups.push_back(name);
  }
}

Observations::Observations(const Results& all, const std::vector<const ResultFile*>& files,
                           ModelColumns& columns, bool has_default_parameters, Messages& messages)
    : results(all) {
  Cells needed = columns.parameters;
  for (const Cells& names : {columns.metrics, columns.groups})
    needed.insert(needed.end(), names.begin(), names.end());
  for (const ColumnFilter& filter : results.where) needed.push_back(filter.column);
  Cells paths;
  for (const ResultFile* file : files) {
    paths.push_back(file->path);
    for (const std::string& name : needed) {
      if (!file->has_column(name) && name != "file")
        throw usage_error("{} has no column named {}", file->path, quote_for_message(name));
    }
    const RowSpan selected = results.selected_in(*file);
    const std::size_t before = rows.size();
    std::ranges::copy_if(selected, std::back_inserter(rows),
                         [&](RowIndex row) { return is_usable(results.status(row)); });
    if (const std::size_t left_out = selected.size() - (rows.size() - before); left_out > 0)
      messages.warn("{}: the model leaves out {} wrong or failed", file->path,
                    counted(left_out, "row that is", "rows that are"));
  }
  if (rows.empty()) {
    throw usage_error(
        "{} gives no rows{}; for a CSV of your own, name its columns with --params and --metrics",
        join(paths, ", "), results.where.empty() ? "" : " that pass --where");
  }
  settle_unknown_parameters(results, rows, columns.parameters, has_default_parameters, messages);
  for (const std::string& name : columns.parameters) parameters.push_back(&results[name]);
  for (const std::string& name : columns.metrics) metrics.push_back(&results[name]);
  for (const std::string& name : columns.groups) groups.push_back(&results[name]);
  for (const DataColumn* parameter : parameters) {
    const auto bad =
        std::ranges::find_if(rows, [&](RowIndex row) { return !(parameter->number(row) >= 0.0); });
    if (bad == rows.end()) continue;
    throw results.error_at(*bad,
                           fmt::format("the parameter {} must be a number of 0 or more, and not {}",
                                       parameter->name, quote_for_message(parameter->cell(*bad))));
  }
}

Configuration Observations::configuration(RowIndex row) const {
  Configuration values;
  for (const DataColumn* column : parameters) values.push_back(column->number(row).value_or(0));
  return values;
}

Cells Observations::group(RowIndex row) const {
  Cells cells;
  for (const DataColumn* column : groups) cells.push_back(column->cell(row));
  return cells;
}

}  // namespace nbodymark
