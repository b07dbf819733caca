#include "nbodymark/session/session.hpp"

#include <unistd.h>

#include <utility>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/schema/credentials.hpp"

namespace nbodymark {

void add_run_flags(CommandLine& line, SessionOptions& options, std::string timeout_names) {
  using Text = const std::string&;
  line.option("--label", "TEXT", "text for the label column of the results",
              [&](Text text, Text) { options.label = without_credentials(text); });
  line.option(
      std::move(timeout_names), "S",
      fmt::format("end the job after this long without progress; 0 turns the timeout off [{:g}]",
                  options.timeout_seconds),
      [&](Text seconds, Text flag) {
        options.timeout_seconds = parse_non_negative(seconds, flag);
      });
}

void add_session_flags(CommandLine& line, SessionOptions& options, std::string timeout_names) {
  using Text = const std::string&;
  line.option("--output", "FILE",
              fmt::format("the CSV that rows are appended to [{}]",
                          options.output.value_or("none").string()),
              [&](Text path, Text flag) {
                if (path == "-")
                  throw usage_error("{} cannot be -, because the table goes to stdout; name a file",
                                    flag);
                options.output = parse_path(path, flag);
              });
  add_run_flags(line, options, std::move(timeout_names));
}

Session::Session(const Job& this_job, const SessionOptions& options)
    : job(this_job),
      record(describe_run(this_job)),
      watchdog(this_job, options.timeout_seconds, options.output.value_or("")),
      options_(options) {}

void Session::open(ResultKind kind, std::size_t units, const std::function<void()>& read_earlier) {
  std::vector<PlannedFile> files;
  if (options_.output) files.push_back({kind, *options_.output});
  open(files, units, read_earlier);
}

void Session::open(const std::vector<PlannedFile>& files, std::size_t units,
                   const std::function<void()>& read_earlier) {
  if (job.world.is_root()) progress.begin(units);
  // A run that cannot count its rows beforehand is still incomplete without any.
  if (!record.planned_rows) record.planned_rows = 1;
  setup_id_ = setup_id(record);
  for (const PlannedFile& file : files) {
    if (files.size() > 1) record.files.push_back(file.csv.filename());
  }
  job.world.agree([&] {
    if (!job.world.is_root() || files.empty()) return;
    watchdog.alone("opening " + files.front().csv.string(), [&] {
      for (const PlannedFile& file : files)
        writers_.try_emplace(file.kind, file.csv, file.kind,
                             [this](const std::string& activity, const auto& work) {
                               watchdog.alone(activity, work);
                             });
      read_earlier();
      for (const PlannedFile& file : files) {
        std::error_code ignored;
        record.starts_csv = !std::filesystem::exists(file.csv, ignored);
        if (file.rows) record.planned_rows = file.rows;
        writers_.at(file.kind).begin(record);
      }
    });
  });
}

void Session::print(std::string_view text) {
  watchdog.alone("writing to stdout", [&] { print_now(text); });
}

void Session::report_wrong(std::string_view message) {
  progress.erase();
  print_error(message);
  any_wrong_ = true;
}

void Session::mark_complete() {
  watchdog.watch("finishing", job.world.size(), kStartAllowanceSeconds);
  job.world.barrier();  // a rank that has failed never arrives
  job.world.agree([&] {
    for (auto& [kind, writer] : writers_) writer.mark_complete();
  });
}

ExitCode Session::finish() {
  mark_complete();
  job.world.agree([&] {
    if (!job.world.is_root()) return;
    for (auto& [kind, writer] : writers_) writer.close();
    watchdog.alone("writing to stdout", [] {
      if (!flush_to_disk(STDOUT_FILENO))
        throw run_error("cannot write to stdout: {}", errno_text());
    });
  });
  job.world.broadcast(any_wrong_);
  return any_wrong_ ? ExitCode::wrong : ExitCode::ok;
}

}  // namespace nbodymark
