#include "src/nbody/run/trial_power.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/aligned.hpp"

namespace nbodymark {
namespace {

/// Copies on one host share its sensors, and a simulated host has none.
bool is_measurable(const Case& shape) { return shape.each != Each::rank && !is_simulated(); }

/// The pinned threads' CPUs; without pinning, only this thread's is known.
CpuSet working_cpus(const Job& job, const Case& shape) {
  const int locals = CaseRanks(job, shape.each, shape.ranks).busy_on_host;
  CpuSet cpus;
  for (int local = 0; local < locals && !shape.backend->kind().on_gpu; ++local) {
    for (const CpuSet& thread : job.cores.place(local, locals, shape.threads)) {
      if (thread.size() == 1) cpus.push_back(thread.front());
    }
  }
  return cpus.empty() ? CpuSet{sched_getcpu()} : cpus;
}

}  // namespace

PowerReader::PowerReader(const Job& job, std::filesystem::path sysfs)
    : job_(job), sysfs_(std::move(sysfs)) {
  if (job.host.is_root()) survey_ = survey_sensors(sysfs_);
}

void PowerReader::claim_unseen_gpus(const Communicator& ranks) {
  const auto uuids_of = [](const Source& source) {
    std::vector<std::string> uuids;
    for (const Sensor& sensor : source.sensors) uuids.push_back(sensor.gpu_uuid);
    return std::string(trim(join(uuids, " ")));
  };
  const bool is_reader = job_.host.is_root();
  if (ranks.first_rank_where(is_reader && !uuids_of(survey_[kGpu]).empty()) == ranks.size()) return;
  if (!is_reader && !visible_gpus_) visible_gpus_ = nvml_source();
  if (!is_reader) survey_[kGpu] = *visible_gpus_;
  std::vector<std::string> seen = ranks.all_gather(uuids_of(survey_[kGpu]));
  if (is_reader) return;
  seen.resize(ranks.rank());
  std::erase_if(survey_[kGpu].sensors, [below = join(seen, " ")](const Sensor& sensor) {
    return sensor.gpu_uuid.empty() || is_among(sensor.gpu_uuid, below);
  });
}

void PowerReader::prepare(const Communicator& ranks, const Case& shape) {
  last_ = {};
  if (!is_measurable(shape)) return ranks.barrier();
  claim_unseen_gpus(ranks);
  std::vector<std::filesystem::path> clock_files;
  if (job_.host.is_root()) {
    clock_files = cpu_clock_files(sysfs_, working_cpus(job_, shape));
  } else if (survey_[kGpu].sensors.empty()) {
    return ranks.barrier();
  }
  meter_.emplace(survey_, std::move(clock_files), [&] { ranks.barrier(); });
}

void PowerReader::start() {
  if (meter_) meter_->start();
}

void PowerReader::stop() {
  if (meter_) last_ = meter_->stop();
  meter_.reset();
}

TrialPower PowerReader::result(const Communicator& ranks, const Case& shape) {
  if (!is_measurable(shape)) return {};
  HostShare share{job_.host.is_root(), last_.watts, {}, last_.cpu_ghz};
  for (int domain = 0; domain < kDomains; ++domain)
    share.expected[domain] = !survey_[domain].sensors.empty();
  // A rank whose NVML fails may have a GPU that no other sees.
  if (visible_gpus_ && visible_gpus_->sensors.empty() && shape.backend->kind().on_gpu)
    share.expected[kGpu] = true;
  const std::vector<HostShare> shares = ranks.all_gather(share);

  // The first host that lacks what some host has a sensor for says why.
  for (int domain = 0; domain < kDomains; ++domain) {
    const auto lacking =
        std::ranges::find_if(shares, [&](const HostShare& host) { return host.lacks(domain); });
    if (lacking - shares.begin() != ranks.rank() ||
        std::ranges::none_of(shares, [&](const HostShare& host) { return host.expected[domain]; }))
      continue;
    const std::string note = fmt::format(
        "{} is left empty: on {}, {}", kPowerColumns[domain], job_.host_names[job_.world.rank()],
        survey_[domain].sensors.empty() ? survey_[domain].skip_reason : last_.skip_reasons[domain]);
    if (notes_given_.insert(note).second) print_note(note);
  }
  return combine_hosts(shares, shape.backend->kind().on_gpu ? kGpu : kCpu);
}

std::string PowerReader::describe() const {
  std::vector<Cells> table{{"column", "measured", "source, or why not"}};
  for (int domain = 0; domain < kDomains; ++domain) {
    const Source& source = survey_[domain];
    table.push_back(
        {std::string(kPowerColumns[domain]), source.sensors.empty() ? "no" : "yes",
         source.sensors.empty()
             ? source.skip_reason
             : fmt::format("{}, {}, in trials of over {:g} s", source.name,
                           counted(source.sensors.size(), "sensor"),
                           std::ranges::max(source.sensors, {}, &Sensor::shortest_seconds)
                               .shortest_seconds)});
  }
  const bool has_clock = !cpu_clock_files(sysfs_, {sched_getcpu()}).empty();
  table.push_back(
      {"cpu_ghz", has_clock ? "yes" : "no", has_clock ? "cpufreq" : "cpufreq: not present"});
  return aligned_table(table);
}

}  // namespace nbodymark
