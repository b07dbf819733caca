#pragma once

#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/report/document.hpp"

namespace nbodymark {

/// Pass or fail, the faults, and the list for sbatch --exclude, in a screenful. Its tables for
/// programs are `hosts`, with a row for each host and check, and `findings`.
Document verdict_document(const Diagnosis& diagnosis);

}  // namespace nbodymark
