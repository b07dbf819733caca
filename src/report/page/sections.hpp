#pragma once

#include "nbodymark/diagnose/diagnosis.hpp"
#include "src/report/cases/case_table.hpp"

namespace nbodymark {

/// The verdict as the terminal shows it, each metric's distribution, and the pairs' times.
void add_health_tables(const Diagnosis& diagnosis, Document& document);

/// The best value of each kind of case, a sentence each.
Cells best_values(const Cases& cases);
/// A sentence on the table `changes`, or none.
Cells change_summary(const Section& changes);

/// Compares each candidate of --tune or --guidelines with the default. It uses the first stage, in
/// which all were timed.
Section candidate_gains(const Cases& cases);

}  // namespace nbodymark
