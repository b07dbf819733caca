#include "src/comm/mpirun.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// Of the flags and MCA parameters of Open MPI 4 and 5. A file of options may hold anything.
constexpr std::array kBindingNameEnds{"_bind_to",
                                      "_bindto",
                                      "_bind_to_core",
                                      "_bind_to_socket",
                                      "_binding_policy",
                                      "_map_by",
                                      "_mapby",
                                      "_mapping_policy",
                                      "_npersocket",
                                      "_cpu_set",
                                      "_cpu_list",
                                      "_cpus_per_proc",
                                      "_cpus_per_rank",
                                      "_rankfile",
                                      "_rank_file_path",
                                      "_rf",
                                      "_app",
                                      "_tune"};

std::vector<std::string> command_line_of(const fs::path& process) {
  std::ifstream stream(process / "cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(stream, word, '\0');) words.push_back(word);
  return words;
}

std::vector<std::string> mca_variables() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("OMPI_MCA_") || text.starts_with("PRTE_MCA_")) entries.emplace_back(text);
  }
  return entries;
}

/// `taskset -c 0` leaves the same mask as the default binding, so only the command tells them
/// apart.
bool started_without_wrapper(std::string_view program) {
  const fs::path command = environment_variable("OMPI_COMMAND").value_or("");
  if (command.filename() != "env") return command.filename() == fs::path(program).filename();
  const std::string arguments = environment_variable("OMPI_ARGV").value_or("");
  for (const std::string_view word : split(arguments, ' ')) {
    if (word == split(program, ' ').front()) return true;
    if (word.find('=') == std::string_view::npos) break;
  }
  return false;
}

}  // namespace

bool chooses_binding(const std::vector<std::string>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto parts = split(words[at], '=');
    const bool is_parameter = at > 0 && words[at - 1].ends_with("mca");
    if (!is_parameter && !words[at].starts_with('-') && parts.size() == 1) continue;
    std::string name = '_' + std::string(parts.front());
    std::ranges::replace(name, '-', '_');
    const std::string_view value =
        parts.size() > 1 ? parts[1] : words[std::min(at + 1, words.size() - 1)];
    // ":oversubscribe" only qualifies the default.
    if (!value.starts_with(':') &&
        std::ranges::any_of(kBindingNameEnds, [&](const char* end) { return name.ends_with(end); }))
      return true;
  }
  return false;
}

Mpirun find_mpirun(std::string_view program) {
  for (pid_t id = getppid(); id > 0;) {
    const fs::path process = fmt::format("/proc/{}", id);
    std::error_code ignored;
    const std::string name = fs::read_symlink(process / "exe", ignored).filename();
    if (is_among(name, "orterun orted prte prterun prted")) {
      const std::vector<std::string> words = command_line_of(process);
      // Open MPI 4 passes its flags on as variables. 5 does not, and its daemons are not given
      // them.
      const bool is_daemon =
          words.empty() || is_among(fs::path(words[0]).filename().string(), "prte prted");
      return {.cpus = cpus_of(id),
              .flags_seen = !is_daemon,
              .user_may_have_bound = chooses_binding(words) || chooses_binding(mca_variables()) ||
                                     !started_without_wrapper(program)};
    }
    id = std::stoi(keyed_value(process / "status", "PPid").value_or("0"));
  }
  return {};
}

}  // namespace nbodymark
