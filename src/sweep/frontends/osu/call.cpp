#include <algorithm>

#include "src/sweep/frontends/osu/flags.hpp"
#include "src/sweep/frontends/osu/table.hpp"

namespace nbodymark {

std::optional<OsuCall> as_osu_call(std::span<const std::string> arguments, std::string_view only) {
  const auto bare = [](std::string_view name) {
    const std::string folded = lower_case(name);
    return folded.substr(folded.starts_with("osu_") ? 4 : 0);
  };
  OsuCall call{bare(only)};
  bool is_osu = only.starts_with("osu_");
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string word = lower_case(arguments[at]);
    const bool is_text = at > 0 && takes_text(arguments[at - 1]);
    const bool is_known = is_among(bare(word), "init hello") ||
                          std::ranges::count(osu_programs(), bare(word), &OsuProgram::name) > 0;
    if (!is_text && word == "--format=osu") {
      is_osu = true;
    } else if (!is_text && word == "--format" && at + 1 < arguments.size() &&
               lower_case(arguments[at + 1]) == "osu") {
      is_osu = true;
      ++at;
    } else if (!is_text && call.name.empty() && is_known) {
      call.name = bare(word);
    } else {
      call.arguments.push_back(arguments[at]);
    }
  }
  if (!is_osu) return std::nullopt;
  // A first word that names no program is refused as such.
  if (call.name.empty() && !call.arguments.empty() && !call.arguments.front().starts_with('-'))
    call.name = bare(call.arguments.front());
  return call;
}

}  // namespace nbodymark
