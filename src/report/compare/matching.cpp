#include "src/report/compare/matching.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

/// Columns that change with `by` without the user's asking.
Cells consequences_of(const std::string& by) {
  if (by == "backend") return {"kernel", "exchange", "mpi_ranks", "cpu_threads", "gpus"};
  if (by == "mpi_ranks" || by == "gpus") return {"mpi_ranks", "gpus"};
  if (by == "kernel") return {"exchange"};
  if (by == "ranks") return {"total_bytes"};
  if (by == "bytes" || by == "total_bytes") return {"bytes", "total_bytes"};
  if (by == "operation") return {"type", "redop", "root", "total_bytes"};
  return {};
}

Rows indices_of(const Cases& cases, const CaseList& side, ResultKind kind) {
  Rows indices;
  for (const ResultCase* item : side) {
    if (item->kind == kind) indices.push_back(cases.index(*item));
  }
  return indices;
}

bool varies(const DataColumn& key, RowSpan side) {
  return std::ranges::any_of(side,
                             [&](RowIndex at) { return key.code(at) != key.code(side.front()); });
}

class Matcher {
 public:
  Matcher(const Cases& cases, const CaseList& base, bool is_gate)
      : cases_(cases), is_gate_(is_gate), is_base_(cases.all.size()) {
    for (const ResultCase* item : base) is_base_[cases.index(*item)] = true;
  }

  /// `free` are the keys in which the sides may differ, beside those that say where the work ran.
  void add_kind(Rows base, const Rows& other, const Cells& free) {
    if (!is_gate_ && !base.empty() && !other.empty() && is_short(base) != is_short(other))
      return add_by_backend(std::move(base), other, free);
    ColumnList strict;
    ColumnList loose;
    for (const DataColumn* key : cases_.keys_without({"setup"})) {
      const Column* column = find_column(key->name);
      const Role role = column != nullptr ? column->role : Role::key;
      const auto is_unrecorded = [&](const Rows& side) {
        return std::ranges::all_of(side, [&](RowIndex at) { return key->code(at) == 0; });
      };
      const bool is_loose =
          role == Role::place || std::ranges::count(free, lower_case(key->name), lower_case) > 0 ||
          (role != Role::variant && (is_unrecorded(base) || is_unrecorded(other)));
      (is_loose ? loose : strict).push_back(key);
    }
    base.insert(base.end(), other.begin(), other.end());
    for (const RowSpan alike : Groups(base, strict)) {
      const std::pair sides = split_sides(alike);
      ColumnList telling;
      std::ranges::copy_if(loose, std::back_inserter(telling), [&](const DataColumn* key) {
        return varies(*key, sides.first) || varies(*key, sides.second);
      });
      for (const RowSpan same : Groups(alike, telling)) add_setups(same);
    }
  }

  Matching matching;

 private:
  [[nodiscard]] bool is_short(const Rows& side) const {
    return std::ranges::all_of(
        side, [&](RowIndex at) { return cases_.has_short_layout(cases_.all[at]); });
  }

  /// The 11-column layout tells no more of a case than its backend and N, so it is compared with
  /// every case that has those.
  void add_by_backend(Rows both, const Rows& other, const Cells& free) {
    ColumnList keys{&cases_.keys["N"]};
    if (std::ranges::count(free, "backend", lower_case) == 0)
      keys.push_back(&cases_.keys["backend"]);
    both.insert(both.end(), other.begin(), other.end());
    for (const RowSpan alike : Groups(both, keys)) {
      const auto [base, others] = split_sides(alike);
      if (base.empty() || others.empty()) add_setups(alike);
      for (const RowIndex old_case : base) {
        for (const RowIndex new_case : others)
          matching.pairs.emplace_back(&cases_.all[old_case], &cases_.all[new_case]);
      }
    }
  }

  [[nodiscard]] std::pair<RowSpan, RowSpan> split_sides(RowSpan both) const {
    const auto middle =
        std::ranges::partition_point(both, [&](RowIndex at) { return is_base_[at]; });
    return {{both.begin(), middle}, {middle, both.end()}};
  }

  /// Within each side, these cases differ only in their setups.
  void add_setups(RowSpan both) {
    const auto [base, others] = split_sides(both);
    if (base.empty() || others.empty()) {
      for (const RowIndex at : both)
        (base.empty() ? matching.only_in_other : matching.only_in_base).push_back(&cases_.all[at]);
      return;
    }
    Rows unpaired(base.begin(), base.end());
    for (const RowIndex other : others) {
      const RowIndex best = std::ranges::max(base, {}, [&](RowIndex at) {
        return std::pair(setup_.code(at) == setup_.code(other),
                         std::ranges::max(cases_.all[at].all_rows()));
      });
      matching.pairs.emplace_back(&cases_.all[best], &cases_.all[other]);
      std::erase(unpaired, best);
    }
    for (const RowIndex at : unpaired) matching.of_other_setups.push_back(&cases_.all[at]);
  }

  const Cases& cases_;
  bool is_gate_;
  const DataColumn& setup_ = cases_.keys["setup"];
  std::vector<bool> is_base_;
};

}  // namespace

Matching match_cases(const Cases& cases, const CaseList& base, const CaseList& other,
                     const std::string& by, const ComparisonOptions& options) {
  Cells free = consequences_of(by);
  free.push_back(by);
  free.insert(free.end(), options.ignored.begin(), options.ignored.end());
  Matcher matcher(cases, base, options.fail_above_percent.has_value());
  for (const ResultKind kind : kOurKinds)
    matcher.add_kind(indices_of(cases, base, kind), indices_of(cases, other, kind), free);
  Matching matching = std::move(matcher.matching);
  std::ranges::sort(matching.pairs);
  std::ranges::sort(matching.only_in_base);
  std::ranges::sort(matching.only_in_other);
  return matching;
}

}  // namespace nbodymark
