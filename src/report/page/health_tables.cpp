#include <algorithm>

#include "nbodymark/report/verdict.hpp"
#include "src/report/page/sections.hpp"

namespace nbodymark {
namespace {

/// From the worst to the best, and of many healthy ones only as many as can be seen apart.
void add_members(const Distribution& spread, double panel, Section& section) {
  constexpr std::size_t kMostHealthyPoints = 1024;
  std::vector<const Finding*> members;
  for (const Finding& member : spread.members) members.push_back(&member);
  const bool is_rate = members.front()->scale == Scale::rate;
  std::ranges::sort(members, {}, [&](const Finding* member) {
    return member->value.value_or(0) * (is_rate ? 1 : -1);
  });
  const std::size_t step = (members.size() + kMostHealthyPoints - 1) / kMostHealthyPoints;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Finding& member = *members[at];
    if (member.verdict == HealthVerdict::ok && at > step && at % step != 0) continue;
    section.add_row({panel, Number(at + 1), member.check, member.metric, spread.title, member.unit,
                     is_rate ? "yes" : "", member.host, member.peer, member.part, member.value,
                     member.baseline, std::string(name_of(member.verdict))});
  }
}

}  // namespace

void add_health_tables(const Diagnosis& diagnosis, Document& document) {
  Section verdict("verdict", "", {{"line"}});
  const Document whole = verdict_document(diagnosis);
  const std::string text = print_document(whole);
  for (const std::string_view line : split(text, '\n')) verdict.add_row({std::string(line)});
  // clang-format off
  Section members("distributions", "", {
      {"panel"}, {"place"}, {"check"}, {"metric"}, {"title"}, {"unit"}, {"higher_is_better"},
      {"host"}, {"peer"}, {"part"}, {"value"}, {"baseline"}, {"verdict"}});
  // clang-format on
  Section heat("heat", "",
               {{"title"},
                {"metric"},
                {"host_a"},
                {"host_b"},
                {"median"},
                {"hosts_in_block"},
                {"switch_a"},
                {"switch_b"}});
  double panel = 0;
  for (const Distribution& spread : diagnosis.distributions) {
    add_members(spread, panel++, members);
    for (const HeatCell& cell : spread.heat)
      heat.add_row({spread.title, "t_avg_us", cell.host_a, cell.host_b, cell.time_us,
                    Number(cell.hosts_in_block), cell.switch_a, cell.switch_b});
  }
  document.passed = diagnosis.passed();
  document.sections.insert(document.sections.end(), {verdict, members, heat});
  for (const char* name : {"findings", "limits", "switches", "inventory"})
    document.sections.emplace_back(whole.table(name)).name = fmt::format("health {}", name);
}

}  // namespace nbodymark
