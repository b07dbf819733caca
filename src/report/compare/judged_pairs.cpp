#include "src/report/compare/judged_pairs.hpp"

#include <algorithm>

#include "nbodymark/schema/operations.hpp"

namespace nbodymark {

std::map<std::size_t, std::vector<std::size_t>> JudgedPairs::families() const {
  std::map<std::size_t, std::vector<std::size_t>> places;
  for (std::size_t at = 0; at < pairs.size(); ++at) places[pairs[at].family].push_back(at);
  return places;
}

bool JudgedPairs::is_empty_message(std::size_t at) const {
  const ResultCase& item = *pairs[at].other;
  if (item.kind != ResultKind::collective || pairs[at].size > 0) return false;
  const Operation* operation = find_operation(dataset.text(item, "operation"));
  const bool has_size = dataset.number(item, "bytes") || dataset.number(item, "total_bytes");
  return has_size && (operation == nullptr || operation->moves_data());
}

bool JudgedPairs::has_records(const std::vector<std::size_t>& places) const {
  const auto side_has = [&](const ResultCase* CasePair::* side) {
    return std::ranges::any_of(places, [&](std::size_t at) {
      return std::ranges::any_of((pairs[at].*side)->launches, [&](int launch) {
        return !dataset.launches[launch].setup.empty();
      });
    });
  };
  return side_has(&CasePair::base) && side_has(&CasePair::other);
}

}  // namespace nbodymark
