#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "nbodymark/report/dataset.hpp"
#include "src/report/dataset/repeats.hpp"

namespace nbodymark {

/// Sorts one file after another into a dataset's cases.
class Loader {
 public:
  Loader(Dataset& dataset, const Selection& selection,
         const std::vector<ExtraColumn>& extra_columns, const std::string& base_file,
         const Cells& merged)
      : dataset_(dataset),
        selection_(selection),
        extra_columns_(extra_columns),
        base_file_(base_file),
        merged_(merged) {}

  void load(const std::string& path);

  std::map<std::string, std::set<std::string>> values_passed_over;
  std::size_t rows_without_metric = 0;

 private:
  struct Key;
  struct Rows;

  std::optional<std::size_t> find_column_in(const ResultReader& file, const std::string& name);
  [[nodiscard]] bool is_merged(const std::string& name) const;
  Rows read_rows(ResultReader& file, const std::string& path);
  Key read_key(ResultReader& file, const std::string& path,
               const std::vector<std::optional<std::size_t>>& columns);
  std::vector<Repeat> find_repeats(const FileMarks& marks, const std::string& path);
  void add_row(Rows& rows, std::size_t at, const std::string& path);

  Dataset& dataset_;
  const Selection& selection_;
  const std::vector<ExtraColumn>& extra_columns_;
  const std::string& base_file_;
  std::set<std::string> sides_;  ///< of the files that are loaded
  const Cells& merged_;
  RepeatFinder repeats_;
  std::unordered_map<std::string, std::size_t> case_of_key_;
  std::unordered_map<std::string, int> launches_;
};

}  // namespace nbodymark
