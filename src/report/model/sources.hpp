#pragma once

#include "src/report/model/mummi.hpp"
#include "src/report/model/step/exchange_times.hpp"

namespace nbodymark {

/// The files of a study, sorted by what they are for.
struct ModelSources {
  ModelSources(Selection selection, const std::optional<std::string>& test_file);

  Selection fitted;  ///< with MuMMI's pages as CSV, as in the next
  Selection tested;
  ExchangeTimes sweep;  ///< from the collective rows that came with n-body rows
  MummiPages pages;     ///< of those fitted
};

}  // namespace nbodymark
