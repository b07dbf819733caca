#include "src/diagnose/evidence.hpp"

namespace nbodymark {

void judge_inventory(const Evidence& /*evidence*/, Diagnosis& /*diagnosis*/) {}

}  // namespace nbodymark
