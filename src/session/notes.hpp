#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// What a stuck rank was doing, and for how many beats.
struct Note {
  std::string activity;
  std::uint64_t beats = 0;
};

/// A note that cannot be written is left out, and so reads as nothing.
void write_note(const std::filesystem::path& file, const Note& note);
std::optional<Note> read_note(const std::filesystem::path& file);

/// The ranks that left no note, other than this one.
std::vector<int> silent_ranks(const Job& job, const std::map<int, std::optional<Note>>& notes);

/// Names the ranks to blame, from the notes of all that work together.
std::string blame(const Job& job, const std::map<int, std::optional<Note>>& notes, const Note& own);

}  // namespace nbodymark
