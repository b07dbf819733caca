#include "src/nbody/results/corrections.hpp"

#include "nbodymark/core/text.hpp"

namespace nbodymark {

std::string row_identity(ResultReader& row) {
  std::string identity;
  for (const Column& column : format_of(ResultKind::nbody).columns) {
    if (column.role > Role::setting && !is_among(column.name, "run_id trial seconds")) continue;
    if (const auto at = row.column(column.name)) identity += row.canonical(*at);
    identity += '\0';
  }
  return identity;
}

std::string row_identity(const NbodyRow& row) { return row_identity(*read_back(row)); }

std::unique_ptr<ResultReader> read_back(const NbodyRow& row) {
  auto reader = std::make_unique<ResultReader>(
      csv_header(ResultKind::nbody) + '\n' + join(row.cells(), ","), "", ResultKind::nbody);
  reader->next();
  return reader;
}

void correct_statuses(Session& session, const std::map<std::string, bool>& is_wrong) {
  if (is_wrong.empty()) return;
  const auto new_status = [&](ResultReader& row) -> std::optional<std::string> {
    const auto found = is_wrong.find(row_identity(row));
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
