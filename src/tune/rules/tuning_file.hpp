#pragma once

#include "src/tune/libraries/library.hpp"

// A tuning file across runs, each of which replaces only the rules that it timed.
namespace nbodymark {

struct TuningFile {
  std::vector<TuningRule> rules;
  Settings conditions;  ///< that the rules were timed under
};

/// The variables of this process that affect the library's algorithms.
Settings current_conditions(const Library& library);

/// Reads the text of `path`, which may be blank, and adds current_conditions(). Throws a usage
/// error if it is not a file that --tune wrote for this library, or if the conditions conflict.
TuningFile read_tuning_file(const Library& library, const std::filesystem::path& path,
                            std::string_view text);

/// Sorts the rules into the order that a library's file needs.
void sort_rules(std::vector<TuningRule>& rules);

std::string tuning_file_text(const Library& library, const TuningFile& file);

/// Sizes that a run timed closely enough to choose for all that lie between them.
struct TimedRange {
  const Operation* operation;
  int ranks;
  std::optional<BlockSizes> sizes;  ///< or else all
};

/// The parts of `rules` that lie outside `timed`.
std::vector<TuningRule> outside_of(const TimedRange& timed, std::span<const TuningRule> rules);

}  // namespace nbodymark
