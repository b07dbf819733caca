#include "tests/support/scratch.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {

namespace fs = std::filesystem;

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit code " << outcome.exit_code << "\nstdout:\n"
                << outcome.out << "stderr:\n"
                << outcome.err;
}

testing::AssertionResult exits(const Outcome& outcome, int code, const std::string& message) {
  if (outcome.exit_code == code && outcome.err.find(message) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "wanted " << code << " and \"" << message << "\", got " << outcome;
}

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "nbodymark-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw run_error("mkdtemp: {}", errno_text());
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

bool Scratch::exists(const std::string& name) const { return fs::exists(path(name)); }

void Scratch::write(const std::string& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

Rows Scratch::rows(const std::string& name) const { return parse_csv(read(name)); }

Outcome Scratch::shell(const std::string& command) const {
  // Open MPI otherwise refuses root and more ranks than cores, waits two seconds after a failure,
  // and lets launches at the same moment race to make one session folder.
  const std::string line = fmt::format(
      "cd '{0}' && unset OMP_NUM_THREADS && export OMPI_ALLOW_RUN_AS_ROOT=1 "
      "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_odls_base_sigkill_timeout=0 "
      "OMPI_MCA_orte_tmpdir_base='{0}' && {{ {1}\n}} </dev/null >.stdout 2>.stderr",
      folder_.string(), command);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".stdout"),
          read(".stderr")};
}

std::string Scratch::command_line(int ranks, const std::string& command) const {
  const std::string name = command.substr(0, command.find(' '));
  fs::path shipped = build_folder() / "bin" / name;
  if (!fs::exists(shipped)) shipped = build_folder() / "libexec/nbodymark" / name;
  const std::string program =
      fmt::format("env {} '{}'", environment,
                  (fs::exists(shipped) ? shipped : build_folder() / "tests" / name).string());
  return (ranks == 0 ? program : join(launch_words(ranks, program), " ")) +
         command.substr(name.size());
}

void SharedData::SetUp() {
  if (!fs::exists(shared_data_folder())) GTEST_SKIP() << shared_data_folder() << " is absent";
}

std::string SharedData::data(const std::string& name) { return shared_data_folder() / name; }

}  // namespace nbodymark::test
