#include "src/health/gpu/roster.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/diagnose/health_metrics.hpp"
#include "nbodymark/gpu/device_error.hpp"

namespace nbodymark {

GpuRoster::GpuRoster(const CheckContext& context)
    : context_(context), survey_(is_simulated() ? GpuSurvey() : survey_gpus(context.session.job)) {
  const Communicator& host = context.session.job.host;
  std::ranges::copy_if(visible(), std::back_inserter(own_),
                       [&](const HostGpu& gpu) { return gpu.owner == host.rank(); });
  on_host_ = static_cast<int>(host.sum(std::uint64_t{own_.size()}));
  if (host.first_rank_where(!survey_.driver_fault.empty()) == host.rank())
    add_wrong(row_for(std::string(kDriverPart), ""), survey_.driver_fault);
  for (const HostGpu& gpu : own_) {
    if (!gpu.error.empty()) fail(gpu, gpu.error);
  }
}

bool GpuRoster::has_work() const {
  return !survey_.driver_fault.empty() || !std::ranges::all_of(own_, &HostGpu::is_unbuilt);
}

bool GpuRoster::is_whole() const { return failed_.empty() && std::ssize(visible()) == on_host_; }

void GpuRoster::attempt(const HostGpu& gpu, const std::function<void()>& work) {
  if (has_failed(gpu)) return;
  if (const std::string error = gpu::device_error_of(work); !error.empty())
    add_errors({{gpu.ordinal, error}});
}

void GpuRoster::add_errors(const std::map<int, std::string>& errors) {
  // After some errors, CUDA gives the same one for all further work in the process.
  const std::map<std::string, int> earlier = first_to_give_;
  for (const HostGpu& gpu : visible()) {
    if (has_failed(gpu) || !errors.contains(gpu.ordinal)) continue;
    const std::string& error = errors.at(gpu.ordinal);
    const std::string cause = error.substr(error.find(':') + 1);
    if (earlier.contains(cause)) {
      failed_.insert(gpu.number);
      print_warning(fmt::format(
          "gpu {} of {} is not checked further. It gives the same error as gpu {}, which may have "
          "spread to the whole process: {}",
          gpu.number, row_for(gpu).host, earlier.at(cause), error));
    } else {
      first_to_give_.emplace(cause, gpu.number);
      fail(gpu, error);
    }
  }
}

void GpuRoster::fail(const HostGpu& gpu, const std::string& reason) {
  if (failed_.insert(gpu.number).second) add_wrong(row_for(gpu), reason);
}

ProbeRow GpuRoster::row_for(const HostGpu& gpu) const {
  ProbeRow row = row_for(fmt::format("gpu {}", gpu.number), gpu.name);
  if (context_.ends.are_ranks()) row.host = context_.ends.names[gpu.owner];
  return row;
}

ProbeRow GpuRoster::row_for(std::string part, std::string device) const {
  return {.check = "gpu",
          .host = context_.ends.names[context_.ends.own],
          .part = std::move(part),
          .device = std::move(device),
          .trial = first_trial(),
          .status = Status::ok};
}

void GpuRoster::add_trials(ProbeRow row, const std::function<void(ProbeRow&, int)>& set) {
  for (int trial = 0; trial < kGpuTrials; ++trial, ++row.trial) set(rows_.emplace_back(row), trial);
}

void GpuRoster::add_wrong(ProbeRow row, const std::string& reason) {
  row.status = Status::wrong;
  row.reading = reason;
  rows_.push_back(std::move(row));
}

std::uint64_t GpuRoster::first_trial() const {
  return measurements_ == 0 ? 1 : (measurements_ - 1) * kGpuTrials + 1;
}

void GpuRoster::run_stage(const Workers& workers, const std::string& activity,
                          const Suspects& suspects, const std::function<void()>& work) {
  workers.run(activity, work);
  const Job& job = context_.session.job;
  record(context_, gather_rows(job.world, std::exchange(rows_, {})), suspects);
  std::vector<double> has_failed(on_host_);
  for (const int number : failed_) has_failed[number] = 1;
  job.host.max(has_failed);
  for (int number = 0; number < on_host_; ++number) {
    if (has_failed[number] > 0) failed_.insert(number);
  }
}

}  // namespace nbodymark
