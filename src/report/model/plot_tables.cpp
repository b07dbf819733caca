#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

using Row = GroupModels::Row;

struct Label {
  std::string_view text;
  std::string_view unit;
};

Label label_of(const std::string& name, ModelStudy::Origin origin) {
  using enum ModelStudy::Origin;
  // A key's heading is a phrase for a legend.
  const std::map<std::string, Label> own_keys{{"n", {"bodies, N"}},
                                              {"mpi_ranks", {"ranks"}},
                                              {"cpu_threads", {"threads per rank"}},
                                              {"bytes", {"message size", "B"}},
                                              {"total_bytes", {"total message size", "B"}}};
  const std::map<std::string, Label> mummis{
      {"proc", {"processors"}}, {"freq", {"clock", "GHz"}}, {"runtime", {"runtime", "s"}}};
  if (origin == elsewhere) return {name};
  const auto& known = origin == mummi ? mummis : own_keys;
  if (known.contains(lower_case(name))) return known.at(lower_case(name));
  const Column* column =
      origin == mummi && !name.starts_with("power") ? nullptr : find_column(name);
  if (column == nullptr || column->role != Role::measurement) return {name};
  return {column->heading, column->unit};
}

/// The first that the forecasts take beyond the data, or else the first that varies.
std::size_t parameter_to_follow(const GroupModels& group, const Configuration& most) {
  for (std::size_t at = 0; at < most.size(); ++at) {
    if (most[at] > group.measured[at].back() && group.measured[at].back() > 0) return at;
  }
  return std::ranges::find_if(group.measured, [](const auto& each) { return each.size() > 1; }) -
         group.measured.begin();
}

}  // namespace

std::vector<Row> curve_rows(const GroupModels& group) {
  // One curve with the other parameters at their least, and one at their most.
  std::vector<Point> corners(2);
  for (const auto& values : group.measured) {
    corners[0].configuration.push_back(values.front());
    corners[1].configuration.push_back(values.back());
  }
  if (group.has_forecasts && !group.rows.empty()) {
    corners.clear();
    for (const Row& row : group.rows) corners.push_back({row.configuration});
  }
  auto [least, most] = bounds_of(corners);
  const std::size_t along = parameter_to_follow(group, most);
  const std::vector<double>& values = group.measured.at(along);
  const double first = values[values.front() > 0 ? 0 : 1];
  const double last = std::max(4 * values.back(), most[along]);
  least[along] = most[along] = 0;
  constexpr int kSteps = 48;
  std::vector<Row> rows;
  for (Configuration configuration : std::set{least, most}) {
    for (int step = 0; step <= kSteps; ++step) {
      configuration[along] = first * std::pow(last / first, static_cast<double>(step) / kSteps);
      rows.push_back(group.predict(configuration));
    }
  }
  return rows;
}

std::vector<Row> point_rows(const GroupModels& group) {
  std::vector<Row> rows;
  for (std::size_t metric = 0; metric < group.models.size(); ++metric) {
    if (!group.models[metric]) continue;
    for (const Point& point : group.models[metric]->points) {
      Row& row = rows.emplace_back(Row{point.configuration});
      row.actual.assign(group.models.size(), {NAN});
      row.predicted.resize(group.models.size());
      row.actual[metric] = {point.value};
      row.predicted[metric] = group.models[metric]->predict(point.configuration);
    }
  }
  return rows;
}

Section label_table(const ModelStudy& study) {
  Section section("labels", "", {{"name"}, {"label"}, {"unit"}}, Showing::on_request);
  for (const Cells& names : {study.columns.parameters, study.columns.metrics}) {
    for (const std::string& name : names) {
      const Label label = label_of(name, study.origin);
      section.add_row({name, std::string(label.text), std::string(label.unit)});
    }
  }
  return section;
}

}  // namespace nbodymark
