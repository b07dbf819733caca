#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "nbodymark/report/dataset.hpp"
#include "nbodymark/schema/run_record.hpp"

// What the run records say of the launches behind some cases.
namespace nbodymark {

Setup setup_of(const LaunchPlan& plan);

/// For rows whose record is gone. Empty unless the id is one of ours.
std::string time_in_run_id(const std::string& run_id);

using SetupValues = std::map<std::string, std::set<std::string>>;

/// Each name's values among those launches that have a record; "" for a variable that one lacks.
SetupValues setup_values(std::span<const LaunchFacts> all, const std::set<int>& launches);

/// "a or b", with the first few.
std::string alternatives(const std::set<std::string>& values);

struct PooledLaunches {
  /// Says in what the launches of one pool differ.
  void warn_if_unlike(std::span<const LaunchFacts> all, std::string_view remedy) const;

  std::set<std::set<int>> pools;   ///< the launches of each case
  std::set<std::string> variants;  ///< of the cases that have several
};

}  // namespace nbodymark
