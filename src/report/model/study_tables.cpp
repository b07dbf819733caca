#include <algorithm>
#include <functional>

#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

using Row = GroupModels::Row;

void add_headings(const Cells& names, bool are_keys, std::vector<Heading>& headings) {
  for (const std::string& name : names) headings.push_back({.name = name, .is_key = are_keys});
}

/// A row for each metric of each repeat.
Section row_table(const ModelStudy& study, const char* name,
                  const std::function<std::vector<Row>(const GroupModels&)>& rows_of) {
  const ModelColumns& columns = study.columns;
  const bool marks = std::ranges::any_of(study.groups.front().rows,
                                         [](const Row& row) { return !row.best.empty(); });
  const bool has_costs = std::ranges::any_of(study.groups, &GroupModels::has_costs);
  std::vector<Heading> headings;
  add_headings(columns.parameters, true, headings);
  headings.push_back({"metric"});
  headings.insert(headings.end(),
                  {{"actual"}, {"predict"}, {"error_percent", "%"}, {"low"}, {"high"}});
  add_headings(columns.groups, true, headings);
  if (marks) headings.push_back({"best"});
  add_headings({"basis", "formula_value", "caveat"}, false, headings);
  const bool has_mummi = std::ranges::any_of(
      study.groups, [](const GroupModels& group) { return group.has_mummi_values(0); });
  if (has_mummi) headings.insert(headings.end(), {{"mummi_predict"}, {"mummi_error_percent", "%"}});
  if (has_costs) add_headings({"node_hours", "efficiency"}, false, headings);
  Section section(name, "", headings, Showing::on_request);
  for (const GroupModels& group : study.groups) {
    for (const Row& row : rows_of(group)) {
      for (std::size_t line = 0;
           line < std::max<std::size_t>(row.repeats(), 1) * columns.metrics.size(); ++line) {
        const std::size_t metric = line % columns.metrics.size();
        const auto& predicted = row.predicted[metric];
        if (!predicted) continue;
        const Number actual = row.actual_value(metric, line / columns.metrics.size());
        std::vector<TableCell> cells(row.configuration.begin(), row.configuration.end());
        cells.insert(cells.end(),
                     {columns.metrics[metric], actual, predicted->value,
                      row.error_percent(metric, actual), predicted->low, predicted->high});
        cells.insert(cells.end(), group.group.begin(), group.group.end());
        if (marks) cells.emplace_back(row.best);
        cells.insert(cells.end(),
                     {std::string(predicted->basis), predicted->formula_value, predicted->caveat});
        if (const std::size_t repeat = line / columns.metrics.size(); has_mummi)
          cells.insert(cells.end(),
                       {row.mummi_value(metric, repeat), row.mummi_error_percent(metric, repeat)});
        if (has_costs) cells.insert(cells.end(), {row.node_hours, row.efficiency});
        section.add_row(cells);
      }
    }
  }
  return section;
}

Section formula_table(const ModelStudy& study) {
  const ModelColumns& columns = study.columns;
  std::vector<Heading> headings{{"metric"},
                                {"formula"},
                                {"points"},
                                {"error_percent", "%"},
                                {"constant_error_percent", "%"},
                                {"beats_a_constant"},
                                {"outliers"}};
  add_headings(columns.groups, true, headings);
  Section section("formulas", "", headings, Showing::on_request);
  for (const GroupModels& group : study.groups) {
    for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
      const auto& own = group.models[metric];
      if (!own) continue;
      std::vector<TableCell> cells{
          columns.metrics[metric],     own->formula.text(columns.parameters),
          Number(own->points.size()),  own->error_percent,
          own->constant_error_percent, own->beats_a_constant() ? "yes" : "no",
          Number(own->outliers.size())};
      cells.insert(cells.end(), group.group.begin(), group.group.end());
      section.add_row(cells);
    }
  }
  return section;
}

}  // namespace

WantedColumns ModelOptions::wanted() const {
  for (const std::string& name : columns.parameters) {
    if (std::ranges::count(columns.parameters, lower_case(name), lower_case) > 1)
      throw usage_error("--params names {} twice", name);
  }
  WantedColumns all{columns.groups, columns.parameters};
  all.numbers.insert(all.numbers.end(), columns.metrics.begin(), columns.metrics.end());
  for (const std::string& name : columns.metrics) all.numbers.push_back("mummi_" + name);
  for (const ResultKind kind : kOurKinds) {
    for (const std::string& name : columns.metrics.empty() ? format_of(kind).modelled : Cells())
      all.add(name);
  }
  return all;
}

Document model(const Results& results, const Results* tested, const ModelOptions& options,
               const Output& output, Messages& messages) {
  const ModelStudy study(results, tested, options, messages);
  const auto rows = [&](const char* name, const auto& rows_of) {
    return output.wants(name, Showing::on_request, name == std::string_view("rows"))
               ? row_table(study, name, rows_of)
               : Section(name, "", {}, Showing::on_request);
  };
  Section text("", "");
  const std::string lines = format_study(study);
  for (const std::string_view line : split(trim(lines), '\n')) text.notes.emplace_back(line);
  Document document;
  document.sections.push_back(rows("rows", &GroupModels::rows));
  document.sections.insert(document.sections.end(),
                           {formula_table(study), rows("curves", curve_rows),
                            rows("points", point_rows), label_table(study), text});
  return document;
}

}  // namespace nbodymark
