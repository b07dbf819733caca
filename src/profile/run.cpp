#include "nbodymark/profile/run.hpp"

#include <csignal>
#include <utility>

#include "nbodymark/core/launcher.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/schema/result_writer.hpp"
#include "src/profile/application.hpp"
#include "src/profile/reports.hpp"

namespace nbodymark {
namespace {

void mark_failed(ResultWriter& runs, const std::string& run_id) {
  const std::string failed = text_of(Status::failed);
  runs.correct("status", [&](ResultReader& row) {
    const bool needs_mark = row.text(row.column("run_id").value()) == run_id &&
                            row.text(row.column("status").value()) != failed;
    return needs_mark ? std::optional(failed) : std::nullopt;
  });
}

/// NAME.csv and NAME.calls.csv.
class ProfileFiles {
 public:
  /// Throws a usage error if they cannot be written.
  explicit ProfileFiles(const ProfileOptions& options)
      : options_(options),
        runs_(options.output, ResultKind::profile, nullptr, options.parameter_names),
        calls_(calls_path(options.output), ResultKind::calls) {}

  /// The run counts as incomplete until finish().
  void write(const RankReports& reports, const RankTimes& times) {
    record_.mpi_version = trim(split(times.mpi_version.data(), '\n').front());
    std::ranges::replace(record_.mpi_version, '\t', ' ');
    require_own_launcher(times.ranks, record_.mpi_version);
    reports.describe(record_);
    record_.planned_rows = 1;
    record_.starts_csv = !std::filesystem::exists(options_.output);
    const Cells arguments(record_.command.end() - std::ssize(options_.application) + 1,
                          record_.command.end());
    const auto threads =
        parse_number(split(environment_variable("OMP_NUM_THREADS").value_or(""), ',').front());
    ProfileRow row{.application = std::filesystem::path(options_.application.front()).filename(),
                   .arguments = without_credentials(join(arguments, " ")),
                   .status = Status::unchecked,
                   .label = options_.label,
                   .run_id = record_.run_id,
                   .setup_id = setup_id(record_)};
    if (threads >= 1.0 && threads < 1e6) row.cpu_threads = static_cast<int>(*threads);
    reports.describe(row);
    std::vector<Cells> calls;
    for (const CallsRow& one : reports.calls(record_.run_id)) calls.push_back(one.cells());
    if (!calls.empty()) {
      calls_.append(std::move(calls));
      calls_.close();
    }
    Cells cells = row.cells();
    for (const std::string& value : options_.parameter_values)
      cells.push_back(
          parse_number(value) && value.find(',') == std::string::npos ? value : text_cell(value));
    runs_.begin(record_);
    runs_.append({cells});
  }

  void finish(bool has_succeeded) {
    if (!has_succeeded) mark_failed(runs_, record_.run_id);
    runs_.mark_complete();
    runs_.close();
  }

  [[nodiscard]] const std::string& run_id() const { return record_.run_id; }

 private:
  const ProfileOptions& options_;
  RunRecord record_ = begin_run_record(options_.command_line);
  ResultWriter runs_;
  ResultWriter calls_;
};

/// A host's other ranks read only their GPUs, which its first rank may not see.
Survey own_sensors(const ProfileOptions& options, bool reads_host) {
  if (reads_host) return survey_sensors(options.sysfs);
  Survey survey;
  survey[kGpu] = nvml_source();
  return survey;
}

/// Follows protocol.hpp up to this rank's own report. Returns nothing if the application ends
/// first.
std::optional<RankTimes> report_own_rank(Application& application, const Survey& survey,
                                         bool reads_host) {
  Meter meter(survey, {}, [] {});
  meter.start();
  const std::optional<std::string> counts = application.receive();
  const HostPower power = meter.stop();
  if (!counts) return std::nullopt;
  application.send(rank_report(*counts, survey, power, reads_host));
  return times_in(*counts);
}

}  // namespace

int profile_application(const ProfileOptions& options) {
  std::optional<ProfileFiles> files;
  if (is_first_copy()) files.emplace(options);
  const bool reads_host = launchers_local_rank().value_or(0) == 0;
  const Survey survey = own_sensors(options, reads_host);
  Application application(options.application);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past a quota fails, and can be undone

  // From here on, an error must not disturb the application.
  std::string problem;
  const auto attempt = [&](const auto& work) {
    try {
      if (problem.empty()) work();
    } catch (const std::exception& error) {
      problem = error.what();
    }
  };
  bool is_written = false;
  std::string others_run_id;  // of the row that rank 0 has written
  int runs = 0;               // a script may start several programs, one after the other
  for (; application.receive(); ++runs) {
    if (std::exchange(is_written, false)) {
      attempt([&] { files.value().finish(true); });
      files.reset();
    }
    const std::optional<RankTimes> times = report_own_rank(application, survey, reads_host);
    if (!times) problem = "the application ended without calling MPI_Finalize";
    others_run_id = times && times->rank != 0 ? application.receive().value_or("") : "";
    if (!times || times->rank != 0) continue;
    RankReports reports;
    for (int rank = 0; rank < times->ranks; ++rank) reports.add(application.receive().value_or(""));
    attempt([&] {
      (files ? *files : files.emplace(options)).write(reports, *times);
      is_written = true;
    });
    application.send(is_written ? files.value().run_id() : "");
  }
  if (is_written) attempt([&] { files.value().finish(application.has_succeeded()); });
  if (!others_run_id.empty() && !application.has_succeeded()) {
    attempt([&] {
      if (!std::filesystem::exists(options.output)) return;
      ResultWriter rows(options.output, ResultKind::profile);
      mark_failed(rows, others_run_id);
      rows.close();
    });
  }
  if (runs == 0 && !application.has_succeeded()) {
    problem = "the application ended before it called MPI_Init";
  } else if (runs == 0) {
    problem = fmt::format(
        "no call of MPI_Init was seen. {} must be an MPI program that is linked to a shared MPI "
        "library",
        options.application.front());
  }
  if (!problem.empty() && (is_first_copy() || application.has_succeeded()))
    print_error("there is no profile: " + problem);
  return application.has_succeeded() && !problem.empty() ? static_cast<int>(ExitCode::failed)
                                                         : application.pass_on_its_end();
}

}  // namespace nbodymark
