#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "src/report/page/sections.hpp"

namespace nbodymark {
namespace {

/// From the worst to the best, and of many healthy ones only as many as can be seen apart.
std::string distribution_rows(const Distribution& spread, std::size_t panel) {
  constexpr std::size_t kMostHealthyPoints = 1024;
  std::vector<const Finding*> members;
  for (const Finding& member : spread.members) members.push_back(&member);
  const bool is_rate = members.front()->unit.ends_with("/s");
  std::ranges::sort(members, {}, [&](const Finding* member) {
    return member->value.value_or(0) * (is_rate ? 1 : -1);
  });
  const std::size_t step = (members.size() + kMostHealthyPoints - 1) / kMostHealthyPoints;
  std::string csv;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Finding& member = *members[at];
    if (member.verdict == HealthVerdict::ok && at > step && at % step != 0) continue;
    csv += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", panel, at + 1, member.check,
                       member.figure, text_cell(spread.title), member.unit, text_cell(member.host),
                       text_cell(member.peer), text_cell(member.part), number_cell(member.value),
                       number_cell(member.usual), name_of(member.verdict));
  }
  return csv;
}

}  // namespace

std::string health_tables(const Health& health) {
  std::string members = "panel,place,check,figure,title,unit,host,peer,part,value,usual,verdict\n";
  std::string heat = "title,metric,host_a,host_b,median,hosts_in_block\n";
  std::size_t panel = 0;
  for (const Distribution& spread : health.distributions) {
    members += distribution_rows(spread, panel++);
    for (const HeatCell& cell : spread.heat) {
      heat +=
          fmt::format("{},t_avg_us,{},{},{},{}\n", text_cell(spread.title), text_cell(cell.host_a),
                      text_cell(cell.host_b), cell.time_us, cell.hosts_in_block);
    }
  }
  return lines_table("verdict", split(health_text(health), '\n')) +
         named("distributions", members) + named("heat", heat);
}

}  // namespace nbodymark
