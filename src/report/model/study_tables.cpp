#include <algorithm>
#include <functional>

#include "nbodymark/core/names.hpp"
#include "src/report/model/plot_tables.hpp"
#include "src/report/model/wording.hpp"

namespace nbodymark {
namespace {

using Row = GroupModels::Row;

std::string csv_of(const Cells& cells) {
  std::string text;
  for (const std::string& cell : cells) text += ',' + text_cell(cell);
  return text;
}

std::string rows_csv(const ModelStudy& study,
                     const std::function<std::vector<Row>(const GroupModels&)>& rows_of) {
  const ModelColumns& columns = study.columns;
  const bool marks = std::ranges::any_of(study.groups.front().rows,
                                         [](const Row& row) { return !row.best.empty(); });
  std::string text = csv_of(columns.parameters).substr(1) +
                     ",metric,actual,predict,error_percent,low,high" + csv_of(columns.groups) +
                     (marks ? ",best" : "") + ",basis,formula_value,caveat\n";
  for (const GroupModels& group : study.groups) {
    for (const Row& row : rows_of(group)) {
      for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
        const auto& predicted = row.predicted[metric];
        if (!predicted) continue;
        text += fmt::format(
            "{},{},{},{},{},{},{}{}{},{},{},{}\n", join(cells_of(row.configuration), ","),
            text_cell(columns.metrics[metric]), number_cell(row.actual[metric]), predicted->value,
            number_cell(row.error_percent(metric)), predicted->low, predicted->high,
            csv_of(group.group), marks ? ',' + row.best : "", predicted->basis,
            predicted->formula_value, text_cell(predicted->caveat));
      }
    }
  }
  return text;
}

std::string study_rows_csv(const ModelStudy& study) { return rows_csv(study, &GroupModels::rows); }

std::string study_curves_csv(const ModelStudy& study) { return rows_csv(study, curve_rows); }

std::string study_points_csv(const ModelStudy& study) { return rows_csv(study, point_rows); }

std::string study_formulas_csv(const ModelStudy& study) {
  const ModelColumns& columns = study.columns;
  std::string text =
      "metric,formula,points,error_percent,constant_error_percent,beats_a_constant,outliers" +
      csv_of(columns.groups) + '\n';
  for (const GroupModels& group : study.groups) {
    for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
      if (!group.models[metric]) continue;
      const MetricModel& model = *group.models[metric];
      text += fmt::format("{},{},{},{},{},{},{}{}\n", text_cell(columns.metrics[metric]),
                          text_cell(model.formula.text(columns.parameters)), model.points.size(),
                          model.error_percent, model.constant_error_percent,
                          model.beats_a_constant() ? "yes" : "no", model.outliers.size(),
                          csv_of(group.group));
    }
  }
  return text;
}

}  // namespace

Cells model_tables(const Selection& selection, const ModelOptions& options, const Cells& names) {
  using Format = std::string (*)(const ModelStudy&);
  constexpr std::array<Named<Format>, 5> kTables{{{study_rows_csv, "rows"},
                                                  {study_formulas_csv, "formulas"},
                                                  {study_curves_csv, "curves"},
                                                  {study_points_csv, "points"},
                                                  {labels_csv, "labels"}}};
  std::vector<Format> formats;
  for (const std::string& name : names)
    formats.push_back(name.empty() ? format_study : row_named(kTables, name, "--table").id);
  const ModelStudy study(selection, options);
  Cells tables;
  for (const Format format : formats) tables.push_back(format(study));
  return tables;
}

}  // namespace nbodymark
