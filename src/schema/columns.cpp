#include "nbodymark/schema/columns.hpp"

#include <algorithm>

#include "nbodymark/core/names.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/schema/nbody_row.hpp"
#include "nbodymark/schema/probe_row.hpp"
#include "nbodymark/schema/profile_row.hpp"

namespace nbodymark {
namespace {

using namespace meaning;
using Inputs = const std::array<double, 3>&;

template <class Value>
constexpr CellType kCellType =
    std::integral<Value> ? CellType::whole
                         : (std::floating_point<Value> ? CellType::real : CellType::text);
template <class Value>
constexpr CellType kCellType<std::optional<Value>> = kCellType<Value>;

#define AS_COLUMN(name, type, meaning) Column{meaning, #name, kCellType<type>},

constexpr std::array kNbodyColumns{NBODYMARK_NBODY_COLUMNS(AS_COLUMN)};
constexpr std::array kCollectiveColumns{NBODYMARK_COLLECTIVE_COLUMNS(AS_COLUMN)};
constexpr std::array kProbeColumns{NBODYMARK_PROBE_COLUMNS(AS_COLUMN)};
constexpr std::array kProfileColumns{NBODYMARK_PROFILE_COLUMNS(AS_COLUMN)};
constexpr std::array kCallsColumns{NBODYMARK_CALLS_COLUMNS(AS_COLUMN)};

// What the n-body literature counts for a pair, whatever a kernel really does.
constexpr double kFlopsPerInteraction = 20;

// clang-format off
constexpr std::array kDerivedNbodyColumns{
    Column{higher("interactions per joule"), "interactions_per_joule", CellType::real,
           {"energy_joules", "seconds", "interactions_per_second"},
           [](Inputs in) { return in[1] * in[2] / in[0]; }},
    Column{lower("energy per step", "J"), "joules_per_step", CellType::real,
           {"energy_joules", "steps"}, [](Inputs in) { return in[0] / in[1]; }},
    Column{higher("nominal rate, at 20 flops an interaction", "GFLOP/s"), "gflops", CellType::real,
           {"interactions_per_second"},
           [](Inputs in) { return in[0] * kFlopsPerInteraction / 1e9; }},
    Column{higher("arithmetic really done", "GFLOP/s"), "real_gflops", CellType::real,
           {"peak_fraction", "peak_gflops"}, [](Inputs in) { return in[0] * in[1]; }}};

std::span<const ResultFormat> formats() {
  static const std::array<ResultFormat, 5> table{{
      {ResultKind::nbody, kNbodyColumns, kDerivedNbodyColumns, "interactions_per_second",
       {"N", "mpi_ranks", "cpu_threads"},
       {"seconds_per_step", "power_sys", "power_cpu", "power_mem", "power_gpu", "joules_per_step"}},
      {ResultKind::collective, kCollectiveColumns, {}, "t_avg_us", {"ranks", "bytes"}, {"t_avg_us"}},
      {ResultKind::probe, kProbeColumns, {}, "triad_gbs", {"cpu_threads"}, {"triad_gbs"}},
      {ResultKind::profile, kProfileColumns, {}, "runtime", {"ranks"},
       {"runtime", "power_sys", "power_cpu", "power_mem", "power_gpu"}},
      {ResultKind::calls, kCallsColumns}}};
  return table;
}
// clang-format on

Cells csv_cells(const auto& row) {
  Cells cells;
  row.for_each([&]<class Value>(const Value& value) {
    cells.push_back(kCellType<Value> == CellType::text ? text_cell(text_of(value))
                                                       : text_of(value));
  });
  return cells;
}

}  // namespace

Cells NbodyRow::cells() const { return csv_cells(*this); }
Cells CollectiveRow::cells() const { return csv_cells(*this); }
Cells ProbeRow::cells() const { return csv_cells(*this); }
Cells ProfileRow::cells() const { return csv_cells(*this); }
Cells CallsRow::cells() const { return csv_cells(*this); }

const ResultFormat& format_of(ResultKind kind) { return row_of(formats(), kind); }

const Column* find_column(std::string_view name) {
  for (const ResultFormat& format : formats()) {
    for (const std::span<const Column> columns : {format.columns, format.derived}) {
      for (const Column& column : columns) {
        if (equal_in_any_case(column.name, name)) return &column;
      }
    }
  }
  return nullptr;
}

std::size_t column_index(ResultKind kind, std::string_view name) {
  const std::span<const Column> columns = format_of(kind).columns;
  return std::ranges::find(columns, name, &Column::name) - columns.begin();
}

Cells key_columns_of(ResultKind kind) {
  std::vector<Column> keys;
  std::ranges::copy_if(format_of(kind).columns, std::back_inserter(keys),
                       [](const Column& column) { return column.role < Role::setting; });
  std::ranges::sort(keys, {}, &Column::key_order);
  Cells names;
  for (const Column& column : keys) names.emplace_back(column.name);
  return names;
}

std::string csv_header(ResultKind kind) {
  Cells names;
  for (const Column& column : format_of(kind).columns) names.emplace_back(column.name);
  return join(names, ",");
}

std::string key_phrase(const Column& key, std::string_view value) {
  std::string phrase(key.heading);
  if (const auto plural = phrase.find("(s)"); plural != std::string::npos)
    phrase.replace(plural, 3, value == "1" ? "" : "s");
  return fmt::format(fmt::runtime(phrase), value);
}

bool higher_is_better(std::string_view column) {
  const Column* found = find_column(column);
  return found != nullptr && found->higher_is_better;
}

bool has_unit(std::string_view column, std::string_view unit) {
  const Column* found = find_column(column);
  return found != nullptr && found->unit == unit;
}

}  // namespace nbodymark
