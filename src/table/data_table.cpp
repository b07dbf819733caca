#include "nbodymark/table/data_table.hpp"

#include <algorithm>
#include <numeric>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {

DataColumn DataColumn::with_same_codes() const {
  DataColumn other(name);
  other.texts_ = texts_;
  return other;
}

std::uint32_t DataColumn::encode(std::string_view text) {
  if (text.empty()) return 0;
  if (text == decode(last_code_)) return last_code_;
  auto known = texts_->codes.find(text);
  if (known == texts_->codes.end()) {
    known = texts_->codes.emplace(texts_->all.emplace_back(text), texts_->numbers.size()).first;
    texts_->numbers.push_back(parse_number(text));
  }
  return last_code_ = known->second;
}

std::string DataColumn::cell(RowIndex row) const {
  return numbers_[row] != 0 ? number_cell(number(row)) : text(row);
}

std::vector<double> DataColumn::numbers(RowSpan rows) const {
  std::vector<double> values;
  if (empty()) return values;
  values.reserve(rows.size());
  for (const RowIndex row : rows) {
    if (const Number value = number(row)) values.push_back(*value);
  }
  return values;
}

const DataColumn* DataTable::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const DataColumn& column) { return equal_in_any_case(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

const DataColumn& DataTable::operator[](std::string_view name) const {
  static const DataColumn absent;
  const DataColumn* found = find(name);
  return found != nullptr ? *found : absent;
}

std::vector<std::uint64_t> hash_rows(RowSpan rows, const ColumnList& columns) {
  const RowIndex last = rows.empty() ? 0 : std::ranges::max(rows);
  // A sum, so that a constant column takes one step and not one for each row.
  std::uint64_t constants = 0;
  std::vector<std::uint64_t> hashes(rows.size());
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const auto hash = [&, salt = mix(place)](RowIndex row) {
      return mix(salt ^ columns[place]->identity(row));
    };
    if (columns[place]->is_constant_up_to(last)) {
      constants += hash(0);
    } else {
      for (std::size_t at = 0; at < rows.size(); ++at) hashes[at] += hash(rows[at]);
    }
  }
  for (std::uint64_t& hash : hashes) hash += constants;
  return hashes;
}

Groups::Groups(RowSpan rows, const ColumnList& columns) : rows_(rows.size()) {
  if (rows.empty()) return;
  ColumnList varying = columns;
  std::erase_if(varying, [last = std::ranges::max(rows)](const DataColumn* column) {
    return column->is_constant_up_to(last);
  });
  // A hash table with linear probing. A slot holds its group's number plus 1, and 0 if it is free.
  std::vector<RowIndex> slots(std::bit_ceil(2 * rows.size()));
  Rows first_rows;
  std::vector<std::uint64_t> groups = hash_rows(rows, varying);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto is_other_group = [&](RowIndex slot) {
      return slot != 0 && std::ranges::any_of(varying, [&](const DataColumn* column) {
               return column->identity(rows[at]) != column->identity(first_rows[slot - 1]);
             });
    };
    std::size_t place = groups[at] & (slots.size() - 1);
    while (is_other_group(slots[place])) place = (place + 1) & (slots.size() - 1);
    if (slots[place] == 0) {
      first_rows.push_back(rows[at]);
      slots[place] = static_cast<RowIndex>(first_rows.size());
      starts_.push_back(0);
    }
    groups[at] = slots[place] - 1;
    ++starts_[slots[place]];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<RowIndex> next = starts_;
  for (std::size_t at = 0; at < rows.size(); ++at) rows_[next[groups[at]]++] = rows[at];
}

}  // namespace nbodymark
