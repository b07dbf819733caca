#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "nbodymark/schema/case_options.hpp"
#include "nbodymark/schema/status.hpp"
#include "nbodymark/table/cells.hpp"

// What a result column means. The *_row.hpp declare each column once.
namespace nbodymark {

enum class CellType { text, whole, real };

/// The first three tell cases apart.
enum class Role {
  key,
  variant,  ///< a key whose empty cell is a value, and does not mean "unknown"
  place,    ///< a key that says where the work ran, so the sides of a comparison may differ in it
  setting,  ///< reports pool its values, but --resume does not
  measurement,
  provenance
};

struct Meaning {
  Role role = Role::provenance;
  int key_order = 0;         ///< among the keys of a report, which puts the size last
  std::string_view heading;  ///< for people: an axis's name or, of a key, a phrase around {}
  std::string_view unit;
  bool higher_is_better = false;
};

namespace meaning {
constexpr Meaning key(int order, std::string_view phrase = "{}", Role role = Role::key,
                      std::string_view unit = "") {
  return {role, order, phrase, unit};
}
constexpr Meaning lower(std::string_view heading, std::string_view unit = "") {
  return {Role::measurement, 0, heading, unit};
}
constexpr Meaning higher(std::string_view heading, std::string_view unit = "") {
  return {Role::measurement, 0, heading, unit, true};
}
}  // namespace meaning

struct Column : Meaning {
  std::string_view name;
  CellType type;
  /// A derived column is in no file. It is a function of these, where all are above 0.
  std::array<std::string_view, 3> inputs{};
  double (*derive)(const std::array<double, 3>& inputs) = nullptr;
};

enum class ResultKind { nbody, collective, probe, profile, calls, other };

inline constexpr std::array kOurKinds{ResultKind::nbody, ResultKind::collective, ResultKind::probe,
                                      ResultKind::profile};

struct ResultFormat {
  ResultKind id;
  std::span<const Column> columns;  ///< in the file's order
  std::span<const Column> derived;
  std::string_view metric;  ///< what reports show by default
  Cells parameters;         ///< this and the next are the defaults of `model`
  Cells modelled;
};

const ResultFormat& format_of(ResultKind kind);
/// Searches all kinds in order, in any letter case. Null if the column is not ours.
const Column* find_column(std::string_view name);
/// The place of one of that kind's columns in a row's cells.
std::size_t column_index(ResultKind kind, std::string_view name);
Cells key_columns_of(ResultKind kind);
std::string csv_header(ResultKind kind);

/// A key's value as people read it: "1 rank", "2 ranks".
std::string key_phrase(const Column& key, std::string_view value);
bool higher_is_better(std::string_view column);
bool has_unit(std::string_view column, std::string_view unit);

// A member of a row as plain text, which is not yet quoted for a CSV.
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers use it within one expression
inline const std::string& text_of(const std::string& text) { return text; }
inline std::string text_of(const CaseOptions& options) { return options.text(); }
inline std::string text_of(Status status) { return std::string(row_of(kStatuses, status).name); }
inline std::string text_of(double value) { return number_cell(value); }
std::string text_of(std::integral auto value) { return std::to_string(value); }
template <class Value>
std::string text_of(const std::optional<Value>& value) {
  return value ? text_of(*value) : "";
}

}  // namespace nbodymark

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NBODYMARK_ROW_MEMBER(name, type, meaning) type name{};
#define NBODYMARK_VISIT_MEMBER(name, type, meaning) visit(name);
