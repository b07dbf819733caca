// The text of --pairs, which is neither IMB's nor nccl-tests'.

#include <fmt/format.h>

#include "nbodymark/table/aligned.hpp"
#include "src/sweep/pairs/recorder.hpp"

namespace nbodymark {
namespace {

std::string format_table(const PairMatrix& matrix, const std::vector<std::string>& names,
                         const std::string& noun) {
  constexpr int kMostColumns = 12;
  const auto ends = static_cast<int>(names.size());
  const int columns = ends <= kMostColumns ? ends : 0;

  std::vector<Cells> table{{noun, "median_us"}};
  table[0].insert(table[0].end(), names.begin(), names.begin() + columns);
  for (int a = 0; a < ends; ++a) {
    Cells& row = table.emplace_back(Cells{names[a], fmt::format("{:.2f}", matrix.median_us(a))});
    for (int b = 0; b < columns; ++b)
      row.push_back(a == b ? "-" : fmt::format("{:.2f}", matrix.time_us(a, b)));
  }
  return aligned_table(table);
}

}  // namespace

std::string format_pair_matrix(const PairMatrix& matrix, const std::vector<std::string>& names,
                               const std::string& noun) {
  constexpr std::size_t kMostLinks = 16;
  std::string text = format_table(matrix, names, noun);
  if (names.size() < 3) return text + "There is no other pair to hold this one against.\n";

  const PairVerdict verdict = matrix.verdict();
  const auto against_usual = [&](double time_us) {
    return fmt::format("{:.2f} us, {:.1f} times the usual {:.2f} us\n", time_us,
                       time_us / verdict.usual_us, verdict.usual_us);
  };
  for (const int end : verdict.slow_ends)
    text += fmt::format("Slow {} {}: {}", noun, names[end], against_usual(matrix.median_us(end)));
  for (std::size_t at = 0; at < std::min(kMostLinks, verdict.slow_links.size()); ++at) {
    const auto [a, b] = verdict.slow_links[at];
    text += fmt::format("Slow link between {} and {}: {}", names[a], names[b],
                        against_usual(matrix.time_us(a, b)));
  }
  if (verdict.slow_links.size() > kMostLinks) {
    text += fmt::format("{} more links are slow; the heat map shows if they share a switch.\n",
                        verdict.slow_links.size() - kMostLinks);
  }
  if (verdict.slow_ends.empty() && verdict.slow_links.empty())
    text += fmt::format("No {} or link stands out.\n", noun);
  return text;
}

}  // namespace nbodymark
