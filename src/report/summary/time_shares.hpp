#pragma once

#include "src/report/cases/cases.hpp"

namespace nbodymark {

/// Where an n-body case's time goes, as shares of a step that add up to 1. Rows without
/// `wait_seconds` count the waiting as communication.
struct TimeShares {
  TimeShares(const Cases& cases, const ResultCase& item);

  Number computation;
  Number communication;
  Number waiting;
};

}  // namespace nbodymark
