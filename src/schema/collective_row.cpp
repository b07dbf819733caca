#include "nbodymark/schema/collective_row.hpp"

#include "src/schema/csv_fields.hpp"

namespace nbodymark {
namespace {

std::vector<CsvField> fields_of(const CollectiveRow& row) {
  return {
      {"operation", row.operation},
      {"transport", row.transport},
      {"timing", row.timing},
      {"options", row.options},
      {"ranks", row.ranks},
      {"hosts", row.hosts},
      {"bytes", row.bytes},
      {"total_bytes", row.total_bytes},
      {"type", row.type},
      {"redop", row.redop},
      {"root", row.root},
      {"in_place", row.in_place ? 1 : 0},
      {"fusion_bytes", row.fusion_bytes},
      {"host_a", row.host_a},
      {"host_b", row.host_b},
      {"trial", row.trial},
      {"iterations", row.iterations},
      {"t_min_us", row.t_min_us},
      {"t_max_us", row.t_max_us},
      {"t_avg_us", row.t_avg_us},
      {"p50_us", row.p50_us},
      {"p99_us", row.p99_us},
      {"algbw_gbs", row.algbw_gbs},
      {"busbw_gbs", row.busbw_gbs},
      {"wrong", row.wrong},
      {"late_rank", row.late_rank},
      {"late_host", row.late_host},
      {"status", row.status},
      {"label", row.label},
      {"run_id", row.run_id},
  };
}

}  // namespace

std::string collective_csv_header() { return join_fields(fields_of({}), &CsvField::name); }

std::string csv_line(const CollectiveRow& row) {
  return join_fields(fields_of(row), &CsvField::cell);
}

}  // namespace nbodymark
