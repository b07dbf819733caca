#include "src/health/heartbeat.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <exception>
#include <utility>

#include "nbodymark/schema/probe_row.hpp"
#include "nbodymark/session/deadline.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

/// The job is ending for another reason, which an error here must not hide.
void attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& exception) {
    print_error(exception.what());
  }
}

/// Of the first rank in that file.
bool still_beats(const std::filesystem::path& file) {
  constexpr std::chrono::seconds kSomeBeats{3};
  const std::string before = read_start(file, Beat::kLineBytes);
  std::this_thread::sleep_for(kSomeBeats);
  return read_start(file, Beat::kLineBytes) != before;
}

}  // namespace

Heartbeat::Heartbeat(Session& session, Termination& termination, const Endpoints& ends,
                     std::filesystem::path csv, std::function<std::string()> verdict)
    : session_(session),
      termination_(termination),
      ends_(ends),
      csv_(std::move(csv)),
      verdict_(std::move(verdict)) {
  const Job& job = session.job;
  job.world.broadcast(session.record.run_id);
  // A host that cannot write there would be taken for a dead one.
  const bool is_cut_off = job.host.is_root() && access(csv_.c_str(), W_OK) != 0;
  warn_once(job, is_cut_off
                     ? fmt::format("this host cannot write to {}, so a host that hangs or dies "
                                   "will not be named; put --output on a shared file system",
                                   csv_.string())
                     : "");
  if (job.world.first_rank_where(is_cut_off) < job.world.size()) return;
  if (is_simulated()) return;

  file_ = heartbeat_folder(csv_.parent_path(), session.record.run_id) / ends.names[ends.own];
  std::error_code ignored;
  std::filesystem::create_directory(file_.parent_path(), ignored);
  descriptor_ = open(file_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
  job.world.barrier();
  clock_ = {};
  write_beat();
  write_beat();  // the second says how long the first took
  session.watchdog.on_timeout([this](const std::string& message, const std::vector<int>& lost) {
    after_timeout(message, lost);
  });
  termination.until_ended([this](bool is_ending) { beat(is_ending); });
  job.world.barrier();
}

Heartbeat::~Heartbeat() {
  session_.watchdog.on_timeout({});
  termination_.until_ended({});
  if (descriptor_ < 0) return;
  close(descriptor_);
  // An error counts against its rank's host, but the root's may be the folder's, such as a full
  // disk.
  if (std::uncaught_exceptions() > 0 && !session_.job.world.is_root()) return;
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
  std::filesystem::remove(file_.parent_path(), ignored);  // which succeeds for the last host
}

void Heartbeat::after_timeout(const std::string& message, std::vector<int> lost_ranks) const {
  constexpr std::chrono::seconds kTimeForVerdict{60};
  const Deadline deadline(kTimeForVerdict.count(), true, message);
  const int marker = open((file_.parent_path() / kTimedOutMarker).c_str(),
                          O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
  if (marker < 0) {
    if (errno == EEXIST) std::this_thread::sleep_for(kTimeForVerdict);  // another rank is speaking
    return;
  }
  close(marker);
  attempt([&] {
    // The root is silent too while it waits for a result file, which is not its host's fault.
    if (!session_.job.world.is_root() && std::ranges::count(lost_ranks, 0) > 0 &&
        still_beats(file_.parent_path() / ends_.names.front()))
      std::erase(lost_ranks, 0);
    std::vector<Cells> rows;
    for (int end = 0; end < ends_.size(); ++end) {
      const bool is_lost = std::ranges::any_of(
          ends_.ranks[end], [&](int rank) { return std::ranges::binary_search(lost_ranks, rank); });
      ProbeRow row{.check = "presence",
                   .host = ends_.names[end],
                   .trial = 1,
                   .status = is_lost ? Status::missing : Status::ok};
      rows.push_back(session_.stamped(row));
    }
    ResultWriter file(csv_, ResultKind::probe);
    file.append(std::move(rows));
    file.close();
    print_now(verdict_());
    print_error(message);
    end_job(lost_ranks.empty() ? ExitCode::failed : ExitCode::wrong);
  });
}

void Heartbeat::write_beat() {
  constexpr double kFading = 0.9;  // so that a soak forgets one slow write within a minute
  const int slot = ends_.are_ranks() ? 0 : session_.job.host.rank();
  beat_.seconds = clock_.seconds();
  const std::string line = beat_.line();
  // A line that has stopped changing would be taken for a dead rank's.
  if (pwrite(descriptor_, line.data(), line.size(), slot * std::ssize(line)) < 0)
    unlink(file_.c_str());
  // NFS sends a file's changes to the server whenever a descriptor of it is closed.
  if (slot == 0 && beat_.seconds_after_sigterm < 0) close(dup(descriptor_));
  beat_.write_seconds = std::max(kFading * beat_.write_seconds, clock_.seconds() - beat_.seconds);
}

void Heartbeat::beat(bool is_ending) {
  if (!is_ending) return write_beat();
  // The beats show how long the launcher lets a live rank go on. Open MPI 4 gives it a second.
  constexpr double kLongestGraceSeconds = 0.9;
  const Deadline deadline(10, true, "terminated, and cannot write " + file_.string());
  const Stopwatch grace;
  for (beat_.seconds_after_sigterm = 0; beat_.seconds_after_sigterm < kLongestGraceSeconds;
       beat_.seconds_after_sigterm = grace.seconds()) {
    write_beat();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace nbodymark
