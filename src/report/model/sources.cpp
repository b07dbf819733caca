#include "src/report/model/sources.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

/// Returns the files that hold no n-body rows.
Cells convert_pages(Selection& selection, MummiPages& pages) {
  selection.keep_pipes();
  Cells others;
  for (const std::string& path : selection.files) {
    const std::string text = read_selected_file(path, selection);
    if (auto csv = pages.to_csv(text, path)) selection.piped[path] = std::move(*csv);
    if (kind_of_csv(text, {}) != ResultKind::nbody) others.push_back(path);
  }
  return others;
}

}  // namespace

ModelSources::ModelSources(Selection selection, const std::optional<std::string>& test_file)
    : fitted(selection), tested(std::move(selection)) {
  const Cells others = convert_pages(fitted, pages);
  if (others.size() < fitted.files.size()) {
    for (const std::string& path : others) {
      ResultFile file(path, fitted);
      if (!file.is_known || file.rows->kind() != ResultKind::collective) continue;
      sweep.add(*file.rows, path, fitted.where);
      std::erase(fitted.files, path);
    }
  }
  tested.files = test_file ? Cells{*test_file} : Cells{};
  MummiPages unused;
  convert_pages(tested, unused);
}

}  // namespace nbodymark
