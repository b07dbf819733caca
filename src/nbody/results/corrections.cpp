#include "src/nbody/results/corrections.hpp"

#include "nbodymark/core/text.hpp"

namespace nbodymark {

CellOf cells_of(const NbodyRow& row) {
  Cells texts;
  row.for_each([&](const auto& value) { texts.push_back(text_of(value)); });
  return [texts](std::string_view column) {
    return texts.at(column_index(ResultKind::nbody, column));
  };
}

std::string row_identity(const CellOf& cell) {
  std::string identity;
  for (const Column& column : format_of(ResultKind::nbody).columns) {
    if (column.role <= Role::setting || is_among(column.name, "run_id trial seconds"))
      identity += cell(column.name) + '\0';
  }
  return identity;
}

void correct_statuses(Session& session, const std::map<std::string, bool>& is_wrong) {
  if (is_wrong.empty()) return;
  const auto new_status = [&](ResultReader& row) -> std::optional<std::string> {
    const auto found = is_wrong.find(row_identity([&](std::string_view name) {
      const auto column = row.column(name);
      return column ? row.canonical(*column) : "";
    }));
    if (found == is_wrong.end()) return std::nullopt;
    return found->second ? "wrong" : "ok";
  };
  if (session.correct(ResultKind::nbody, "status", new_status) < is_wrong.size()) {
    print_warning(
        "a later trial changed the status of earlier rows, which cannot be corrected because "
        "--output is a pipe or no longer has them");
  }
}

}  // namespace nbodymark
