#include "src/health/heartbeat.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/schema/probe_row.hpp"
#include "nbodymark/session/deadline.hpp"

namespace nbodymark {
namespace {

bool is_running(int pid) {
  const auto state = keyed_value(fmt::format("/proc/{}/status", pid), "State");
  return state && state->find_first_of("RSD") == 0;
}

/// The job is ending for another reason, which an error here must not hide.
void attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& exception) {
    print_error(exception.what());
  }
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
  marker_ = csv_.parent_path() / fmt::format(".{}.timed-out", session.record.run_id);
  for (const int pid : job.host.all_gather(int{getpid()})) {
    if (!ends.are_ranks() && job.host.is_root() && is_running(pid)) fellow_pids_.push_back(pid);
  }
  // A host that cannot write its row would be taken for a dead one.
  const bool is_cut_off = job.host.is_root() && access(csv_.c_str(), W_OK) != 0;
  warn_once(job, is_cut_off ? fmt::format("{} is out of its reach, so a host that hangs or dies "
                                          "will not be named; put --output on a shared file system",
                                          csv_.string())
                            : "");
  if (job.world.first_rank_where(is_cut_off) < job.world.size()) return;
  session.watchdog.on_timeout([this](const std::string& message, const std::vector<int>& lost) {
    after_timeout(message, lost);
  });
  termination.before_ending([this] { when_terminated(); });
}

Heartbeat::~Heartbeat() {
  session_.watchdog.on_timeout({});
  termination_.before_ending({});
}

void Heartbeat::after_timeout(const std::string& message,
                              const std::vector<int>& lost_ranks) const {
  constexpr std::chrono::seconds kTimeForVerdict{60};
  const Deadline deadline(kTimeForVerdict.count(), true, message);
  const int marker = open(marker_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
  if (marker < 0) {
    if (errno == EEXIST) std::this_thread::sleep_for(kTimeForVerdict);  // another rank is speaking
    return;
  }
  close(marker);
  attempt([&] {
    std::map<int, bool> presence;
    for (int end = 0; end < ends_.size(); ++end) {
      presence[end] = std::ranges::none_of(
          ends_.ranks[end], [&](int rank) { return std::ranges::binary_search(lost_ranks, rank); });
    }
    write(presence);
    print_now(verdict_());
    print_error(message);
    end_job(lost_ranks.empty() ? ExitCode::failed : ExitCode::wrong);
  });
}

void Heartbeat::when_terminated() const {
  // An end's first rank must find the others still there. Open MPI kills them all after a second.
  const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(800);
  if (ends_.ranks[ends_.own].front() == session_.job.world.rank()) {
    const Deadline deadline(10, true, "terminated, and cannot write " + csv_.string());
    const bool is_whole = std::ranges::all_of(fellow_pids_, is_running);
    attempt([&] {
      if (!std::filesystem::exists(marker_)) write({{ends_.own, is_whole}});
    });
  }
  std::this_thread::sleep_until(until);
}

void Heartbeat::write(const std::map<int, bool>& presence_by_end) const {
  std::vector<Cells> rows;
  for (const auto& [end, is_present] : presence_by_end) {
    ProbeRow row{.check = "presence",
                 .host = ends_.names[end],
                 .trial = 1,
                 .status = is_present ? Status::ok : Status::missing};
    rows.push_back(session_.stamped(row));
  }
  ResultWriter file(csv_, ResultKind::probe, nullptr);
  file.append(std::move(rows));
  file.close();
}

}  // namespace nbodymark
