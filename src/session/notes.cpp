#include "src/session/notes.hpp"

#include <algorithm>
#include <fstream>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

std::string name_some(const Job& job, const std::vector<int>& ranks) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(ranks.size(), kMostNamed); ++at)
    names.push_back(job.describe(ranks[at]));
  return join(names, ", ") +
         (ranks.size() > kMostNamed ? fmt::format(" and {} more", ranks.size() - kMostNamed) : "");
}

}  // namespace

void write_note(const std::filesystem::path& file, const Note& note) {
  std::error_code ignored;
  std::filesystem::create_directory(file.parent_path(), ignored);
  std::ofstream(file) << note.activity << '\n' << note.beats << '\n';
}

std::optional<Note> read_note(const std::filesystem::path& file) {
  std::ifstream stream(file);
  Note note;
  return std::getline(stream, note.activity) >> note.beats ? std::optional(note) : std::nullopt;
}

std::vector<int> silent_ranks(const Job& job, const std::map<int, std::optional<Note>>& notes) {
  std::vector<int> silent;
  for (const auto& [rank, note] : notes) {
    if (!note && rank != job.world.rank()) silent.push_back(rank);
  }
  return silent;
}

std::string blame(const Job& job, const std::map<int, std::optional<Note>>& notes,
                  const Note& own) {
  std::uint64_t most_beats = own.beats;
  for (const auto& [rank, note] : notes) {
    if (note && note->activity == own.activity) most_beats = std::max(most_beats, note->beats);
  }
  std::vector<int> all;
  std::vector<int> behind;
  for (const auto& [rank, note] : notes) {
    all.push_back(rank);
    if (note && note->activity == own.activity && note->beats < most_beats) behind.push_back(rank);
  }
  if (const std::vector<int> silent = silent_ranks(job, notes); !silent.empty())
    return "no sign of life from " + name_some(job, silent) +
           " (stopped, or unable to write beside the output)";
  if (all.size() == 1) return name_some(job, all) + " is stuck";
  if (all.size() == 2)
    return fmt::format(
        "{} and {} are alive and wait for each other, which points to their link or the library",
        job.describe(all[0]), job.describe(all[1]));
  if (!behind.empty()) return "behind the others: " + name_some(job, behind);
  return "every rank is alive and waiting, which points to the network or the library; "
         "nbodymark-sweep --pairs finds a bad link";
}

}  // namespace nbodymark
