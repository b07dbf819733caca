#include "src/results/import/osu_title.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// In lower case, and less those that came and went between versions.
std::vector<std::string> telling_words(std::string_view title) {
  const std::string folded = lower_case(title);
  std::vector<std::string> words;
  for (const std::string_view word : split(folded, ' ')) {
    if (word == "test") break;
    if (!word.empty() && !is_among(word, "one sided personalized exchange"))
      words.emplace_back(word);
  }
  return words;
}

std::string letters_of(const std::vector<std::string>& words) {
  std::string letters = join(words, "");
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

/// For a program that we cannot run: its title, less "latency".
std::string made_up_name(std::vector<std::string> words) {
  if (!words.empty() && words.front() == "latency") words.front() = "pingpong";
  std::erase(words, "latency");
  std::string name = join(words, "_");
  if (name.starts_with("all-to-all")) name.replace(0, 10, "alltoall");
  return name;
}

}  // namespace

std::optional<OsuTitle> read_osu_title(const LogLine& line) {
  if (line.after("OSU").empty() || !line.is_comment() || !line.has(" Test")) return std::nullopt;
  const auto maker =
      std::ranges::find_if(line.words, [](std::string_view word) { return word.ends_with("OSU"); });
  std::vector<std::string> words = telling_words(join({maker + 1, line.words.end()}, " "));
  if (words.empty()) return std::nullopt;

  // The library, as in MPI, MPI-ROCM, MPI_Put-CUDA or UPC. Early titles say MPI twice.
  if (words.size() > 1 && words[0] == "mpi" && words[1].starts_with("mpi_"))
    words.erase(words.begin());
  std::string library = words.front();
  words.erase(words.begin());
  if (library.starts_with("mpi_")) {
    const std::size_t length = std::min(library.find('-'), library.size()) - 4;
    words.insert(words.begin(), library.substr(4, length));
    library.erase(3, length + 1);
  }

  OsuTitle title{nullptr, made_up_name(words), library == "mpi-cuda" ? "cuda-mpi" : library};
  for (const OsuProgram& program : osu_programs()) {
    if (letters_of(telling_words(program.title)) != letters_of(words)) continue;
    title.program = &program;
    title.operation = program.operation;
  }
  return title;
}

}  // namespace nbodymark
