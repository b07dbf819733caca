#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kMostRangesNamed = 3;

/// A range bridges one measured size that is not among the values, since that may be noise, unless
/// it has the opposite verdict.
std::vector<Interval> ranges_of(const std::set<double>& values, const std::set<double>& measured,
                                const std::set<double>& opposed) {
  std::vector<Interval> ranges;
  for (const double size : values) {
    const auto next = ranges.empty() ? measured.end() : measured.upper_bound(ranges.back().high);
    if (ranges.empty() || (*next != size && (opposed.contains(*next) || *std::next(next) != size)))
      ranges.push_back({size, size});
    ranges.back().high = size;
  }
  return ranges;
}

/// The sentences on one new side.
class Conclusion {
 public:
  Conclusion(const JudgedPairs& judged, Places places) : judged_(judged), all_(std::move(places)) {}

  [[nodiscard]] Cells sentences() const {
    const CasePair& first = judged_.pairs[all_.front()];
    const std::string base = name_of(first.base);
    const std::string other = name_of(first.other);
    const Places faster = with_change(Change::faster);
    const Places slower = with_change(Change::slower);
    Cells lines;
    if (!faster.empty()) lines.push_back(lead(other, "faster", base, faster));
    if (!slower.empty()) lines.push_back(lead(other, "slower", base, slower));
    if (slower.size() > faster.size()) std::ranges::reverse(lines);
    if (lines.empty())
      lines.push_back(
          fmt::format("No difference in speed is shown between {} and {}.", other, base));
    if (const std::string rest = the_rest(); !rest.empty()) lines.push_back(rest);
    return lines;
  }

 private:
  [[nodiscard]] const ResultCase& item(std::size_t at) const { return judged_.named_case(at); }

  [[nodiscard]] std::string name_of(const ResultCase* one) const {
    const std::string& side = judged_.side_of(one);
    if (side.empty()) return "the side without a " + judged_.by.name;
    return parse_number(side) ? judged_.by.name + '=' + side : side;
  }

  [[nodiscard]] Places with_change(Change change) const {
    Places places;
    std::ranges::copy_if(all_, std::back_inserter(places), [&](std::size_t at) {
      return judged_.verdicts[at].change == change && !judged_.is_empty_message(at);
    });
    return places;
  }

  /// "allgather", "MPI fp32".
  [[nodiscard]] std::string subject(std::size_t at) const {
    Cells words;
    for (const char* column : {"operation", "backend", "precision", "check"}) {
      const std::string& cell = judged_.cases.text(item(at), column);
      if (column != judged_.by.name && !cell.empty()) words.push_back(cell);
    }
    return join(words, " ");
  }

  /// The sizes of those among `candidates` that have the subject of one of `places`.
  [[nodiscard]] std::set<double> sizes_like(const Places& places, const Places& candidates) const {
    std::set<std::string> subjects;
    for (const std::size_t at : places) subjects.insert(subject(at));
    std::set<double> sizes;
    for (const std::size_t at : candidates) {
      if (subjects.contains(subject(at))) sizes.insert(judged_.pairs[at].size);
    }
    return sizes;
  }

  /// " from 4 KiB to 1 MiB", " at N=1024", or nothing.
  [[nodiscard]] std::string sizes(const Places& places) const {
    std::set<double> values;
    bool has_blocks = false;
    for (const std::size_t at : places) {
      if (judged_.pairs[at].size > 0) values.insert(judged_.pairs[at].size);
      const Operation* operation = find_operation(judged_.cases.text(item(at), "operation"));
      has_blocks |= operation != nullptr && operation->has_block_per_rank();
    }
    if (values.empty()) return "";
    const ResultCase& first = item(places.front());
    const auto text = [&](double size) {
      return first.kind == ResultKind::nbody ? fmt::format("N={:.0f}", size) : format_bytes(size);
    };
    const char* meaning = judged_.cases.number(first, "bytes") ? " a rank" : " in all";
    Cells spans;
    const bool is_faster = judged_.verdicts[places.front()].change == Change::faster;
    const std::set<double> opposed =
        sizes_like(places, with_change(is_faster ? Change::slower : Change::faster));
    for (const Interval& range : ranges_of(values, sizes_like(places, all_), opposed)) {
      spans.push_back(range.low == range.high
                          ? " at " + text(range.low)
                          : fmt::format(" from {} to {}", text(range.low), text(range.high)));
    }
    if (spans.size() > kMostRangesNamed)
      spans = {fmt::format(" at some sizes from {} to {}", text(*values.begin()),
                           text(*values.rbegin()))};
    const bool is_mixed =
        std::ranges::any_of(values, [&](double size) { return opposed.contains(size); });
    return (is_mixed ? " in some cases" : "") + join(spans, " and") + (has_blocks ? meaning : "");
  }

  /// Each subject's sizes or, of many subjects, those of all.
  [[nodiscard]] std::string where(const Places& places) const {
    std::map<std::string, Places> of_subject;
    for (const std::size_t at : places) of_subject[subject(at)].push_back(at);
    Cells parts;
    for (const auto& [name, own] : of_subject)
      parts.push_back((name.empty() ? "" : " in " + name) + sizes(own));
    if (parts.size() <= kMostRangesNamed) return join(parts, ",");
    const bool are_operations = item(places.front()).kind == ResultKind::collective;
    return fmt::format(" in {} {}{}", parts.size(),
                       are_operations ? "operations" : "configurations", sizes(places));
  }

  [[nodiscard]] std::string lead(const std::string& other, std::string_view word,
                                 const std::string& base, const Places& places) const {
    std::vector<double> factors;
    for (const std::size_t at : places)
      factors.push_back(std::exp(std::abs(std::log(judged_.verdicts[at].speedup))));
    const auto most = std::ranges::max_element(factors);
    std::string text =
        fmt::format("{} is {:.2f}x {} than {}{} ({} of {} cases", other, median(factors), word,
                    base, where(places), places.size(), all_.size());
    if (*most > (1 + kSameWithin) * median(factors))
      text += fmt::format("; up to {:.2f}x,{}", *most, where({places[most - factors.begin()]}));
    return text + ").";
  }

  [[nodiscard]] std::string the_rest() const {
    Cells parts;
    if (const std::size_t same = with_change(Change::same).size(); same > 0)
      parts.push_back(fmt::format("{} the same within {}%.", counted(same, "case is", "cases are"),
                                  100 * kSameWithin));
    std::vector<double> needed;
    for (const std::size_t at : with_change(Change::unknown)) {
      if (const Number runs = judged_.verdicts[at].runs_needed) needed.push_back(*runs);
    }
    if (!needed.empty()) {
      parts.push_back(fmt::format(
          "The data cannot tell in {}; about {} runs of each side would decide {}.",
          counted(needed.size(), "case"), percentile(needed, 50),
          percentile(needed, 50) == std::ranges::max(needed) ? "them" : "half of them"));
    }
    if (std::ranges::any_of(all_, [&](std::size_t at) { return !judged_.verdicts[at].interval; }))
      parts.emplace_back(
          "Some cases have too few runs for a test, so their ratio alone decides, and may be "
          "noise.");
    return join(parts, " ");
  }

  const JudgedPairs& judged_;
  Places all_;
};

}  // namespace

Cells conclusion(const JudgedPairs& judged, bool sides_differ) {
  Cells lines;
  bool all_have_records = true;
  for (const Places& places : judged.families) {
    std::ranges::move(Conclusion(judged, places).sentences(), std::back_inserter(lines));
    all_have_records &= judged.has_records(places);
  }
  if (!all_have_records) {
    lines.emplace_back(
        "A side has no run records, so differences in libraries, variables and hosts cannot be "
        "shown.");
  } else if (!sides_differ && !lines.empty()) {
    lines.emplace_back(
        "The run records show the same library, variables, binding, hosts and compiler.");
  }
  return lines;
}

}  // namespace nbodymark
