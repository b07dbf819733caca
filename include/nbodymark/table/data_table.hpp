#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// A table stored by column. It holds both loaded results and the tables of reports.
namespace nbodymark {

using RowIndex = std::uint32_t;
using Rows = std::vector<RowIndex>;
using RowSpan = std::span<const RowIndex>;
/// Nothing for an empty cell.
using Number = std::optional<double>;

/// A vector in which every place holds 0 until it is set. It takes no memory while all the values
/// that were set are equal, as they are in most columns.
template <class Value>
class CompactVector {
 public:
  Value operator[](RowIndex at) const {
    return at >= size_ ? 0 : (values_.empty() ? only_ : values_[at]);
  }
  void set(RowIndex at, Value value) {
    if (at >= size_ && value == 0) return;
    if (values_.empty() && at == size_ && (size_ == 0 || value == only_)) {
      only_ = value;
    } else {
      if (at >= values_.size()) grow(at);
      values_[at] = value;
    }
    size_ = std::max(size_, at + 1);
  }
  [[nodiscard]] bool is_constant_up_to(RowIndex last) const {
    return values_.empty() && (size_ == 0 || last < size_);
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 private:
  [[gnu::noinline]] void grow(RowIndex at) {
    if (values_.empty()) values_.assign(size_, only_);
    values_.resize(std::max(at, size_) + std::min(at, RowIndex{1024}) + 1);
  }

  std::vector<Value> values_;
  Value only_ = 0;
  RowIndex size_ = 0;
};

/// A column of numbers, or of texts. Each distinct text is stored once, and rows hold its code.
class DataColumn {
 public:
  explicit DataColumn(std::string heading = "") : name(std::move(heading)) {}
  /// A column without rows, in which the codes of this one have the same meaning.
  [[nodiscard]] DataColumn with_same_codes() const;

  /// The code of that text, which is 0 for the empty text and otherwise counts up from 1.
  std::uint32_t encode(std::string_view text);
  [[nodiscard]] const std::string& decode(std::uint32_t code) const { return texts_->all[code]; }
  [[nodiscard]] std::size_t count_of_codes() const { return texts_->all.size(); }

  void set_code(RowIndex row, std::uint32_t code) { codes_.set(row, code); }
  void set(RowIndex row, std::string_view text) { set_code(row, encode(text)); }
  void set(RowIndex row, Number value) {
    if (value) numbers_.set(row, ~std::bit_cast<std::uint64_t>(*value + 0.0));
  }

  [[nodiscard]] std::uint32_t code(RowIndex row) const { return codes_[row]; }
  /// Empty in a column of numbers.
  [[nodiscard]] const std::string& text(RowIndex row) const { return decode(code(row)); }
  /// It also converts a text that is a number.
  [[nodiscard]] Number number(RowIndex row) const {
    const std::uint64_t bits = numbers_[row];
    return bits != 0 ? std::bit_cast<double>(~bits) : texts_->numbers[code(row)];
  }
  /// The text, or the number's shortest exact digits.
  [[nodiscard]] std::string cell(RowIndex row) const;
  /// The numbers of those rows that have one.
  [[nodiscard]] std::vector<double> numbers(RowSpan rows) const;
  /// Two rows have the same identity if and only if their cells are equal.
  [[nodiscard]] std::uint64_t identity(RowIndex row) const { return numbers_[row] | code(row); }

  [[nodiscard]] bool empty() const { return codes_.empty() && numbers_.empty(); }
  [[nodiscard]] bool has_texts() const { return !codes_.empty(); }
  [[nodiscard]] bool is_constant_up_to(RowIndex last) const {
    return codes_.is_constant_up_to(last) && numbers_.is_constant_up_to(last);
  }

  std::string name;

 private:
  struct Texts {
    std::deque<std::string> all{""};
    std::vector<Number> numbers{Number()};
    std::unordered_map<std::string_view, std::uint32_t> codes;  ///< the keys point into `all`
  };

  std::shared_ptr<Texts> texts_ = std::make_shared<Texts>();
  std::uint32_t last_code_ = 0;
  CompactVector<std::uint32_t> codes_;
  CompactVector<std::uint64_t> numbers_;  ///< with their bits inverted, so that 0 is no number
};

using ColumnList = std::vector<const DataColumn*>;

struct DataTable {
  /// In any letter case. Null if there is none of that name.
  [[nodiscard]] const DataColumn* find(std::string_view name) const;
  /// The same, but a column that is absent reads as empty cells.
  const DataColumn& operator[](std::string_view name) const;

  std::deque<DataColumn> columns;
  RowIndex size = 0;
};

/// Rows sorted into groups that agree in some columns. The groups are in the order of their first
/// rows, and each keeps the order of its own.
class Groups {
 public:
  Groups() = default;
  Groups(RowSpan rows, const ColumnList& columns);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  RowSpan operator[](std::size_t group) const {
    return RowSpan(rows_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

  /// Moves the rows that pass `test` to the front of their group, and returns them.
  RowSpan partition(std::size_t group, const auto& test) {
    const auto begin = rows_.begin() + starts_[group];
    const auto end = rows_.begin() + starts_[group + 1];
    return {begin, std::stable_partition(std::find_if_not(begin, end, test), end, test)};
  }

  struct Iterator {
    RowSpan operator*() const { return (*groups)[at]; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;

    const Groups* groups;
    std::size_t at;
  };
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

 private:
  Rows rows_;
  std::vector<RowIndex> starts_{0};
};

/// For each row, a hash of its cells in those columns.
std::vector<std::uint64_t> hash_rows(RowSpan rows, const ColumnList& columns);

}  // namespace nbodymark
