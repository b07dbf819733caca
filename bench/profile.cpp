#include <algorithm>
#include <cctype>

#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/command_line.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/core/launcher.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/profile/run.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/schema/profile_row.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr const char* kProfileExamples = R"(Examples:
  mpirun -n 4 nbodymark-profile lmp -in in.melt
  mpirun -n 4 nbodymark-profile --output melt.csv --param size=20 lmp -in in.melt -var size 20
  nbodymark-report summary melt.csv

The exit code is the application's. If that is 0 but there is no profile, it is 1. It is 2 if the
application was not started, because of bad usage or a file that cannot be written.)";

void add_parameter(ProfileOptions& options, Text text, Text flag) {
  const std::string name = text.substr(0, text.find('='));
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || name.size() + 1 >= text.size() || !std::ranges::all_of(name, is_plain) ||
      std::isalpha(static_cast<unsigned char>(name[0])) == 0)
    throw usage_error("{}: {} is not like size=20, with a plain word as its name", flag,
                      quote_for_message(text));
  // Reports give most of their own columns a meaning that a parameter would not have.
  const std::string folded = lower_case(name);
  if ((find_column(name) != nullptr &&
       !is_among(folded, "n steps bytes precision input dt gpus")) ||
      is_among(folded, "file setup metric predict low high") ||
      std::ranges::count(options.parameter_names, folded, lower_case) > 0)
    throw usage_error(
        "{}: the name {} is reserved for a column of the results. Choose another name", flag, name);
  options.parameter_names.push_back(name);
  options.parameter_values.push_back(without_credentials(text).substr(name.size() + 1));
}

int run_profile(const std::vector<std::string>& words) {
  ProfileOptions options{.command_line = words};
  CommandLine line("nbodymark-profile",
                   "Runs an unmodified MPI program, and records its MPI calls, runtime and power.",
                   kProfileExamples);
  line.positionals("APP", "the program and its arguments, after all of our options",
                   [](Text, Text) {});
  line.option("--output", "FILE",
              "the CSV that the run is appended to; its calls go to NAME.calls.csv [profile.csv]",
              [&](Text path, Text flag) {
                options.output = parse_path(path, flag);
                if (path == "-" || path.ends_with(".calls.csv") || std::filesystem::is_other(path))
                  throw usage_error("{} needs a plain file with a name such as profile.csv", flag);
              });
  line.option("--label", "TEXT", "text for the label column",
              [&](Text text, Text) { options.label = without_credentials(text); });
  line.repeated("--param", "KEY=VALUE", "add a column that describes this run, for models",
                [&](Text text, Text flag) { add_parameter(options, text, flag); });
  line.option("--sysfs", "DIR", "where the power sensors are read [/sys]",
              [&](Text path, Text flag) { options.sysfs = parse_path(path, flag); });
  auto end = words.begin() + 1;
  while (end != words.end() && end->starts_with('-') && *end != "--")
    end += line.has(*end) && end + 1 != words.end() ? 2 : 1;
  if (const auto text = line.parse({words.begin() + 1, end})) {
    if (is_first_copy()) print_now(*text);
    return 0;
  }
  options.application.assign(end != words.end() && *end == "--" ? end + 1 : end, words.end());
  if (options.application.empty())
    throw usage_error("name the program to run; see nbodymark-profile --help");
  return profile_application(options);
}

}  // namespace
}  // namespace nbodymark

int main(int argc, char** argv) try {
  return nbodymark::run_profile({argv, argv + argc});
} catch (const std::exception& exception) {
  const nbodymark::Error error = nbodymark::as_error(exception);
  nbodymark::print_error(error.what());
  nbodymark::end_job(error.code());  // the other ranks may be waiting in MPI_Init
}
