#pragma once

#include <set>
#include <string>
#include <vector>

#include "nbodymark/report/verdict.hpp"

namespace nbodymark {

/// The worst finding of a host, link or switch in one check.
struct Fault {
  const Finding* worst;
  std::set<std::string> parts;  ///< all that are at fault
};
std::vector<Fault> faults_of(const Diagnosis& diagnosis);

inline bool is_unmatched_rule(const Finding& finding) { return finding.check == "limits"; }

/// Adds the whole verdict for programs and the page: its tables, tests and gauges.
void add_verdict_tables(const Diagnosis& diagnosis, Document& document);

}  // namespace nbodymark
