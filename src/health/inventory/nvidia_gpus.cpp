#include "src/health/inventory/nvidia_gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "nbodymark/core/text.hpp"

namespace nbodymark::inventory {
namespace {

/// The result of a function whose last argument points to a number.
template <class Value = unsigned, class... Arguments>
std::optional<double> query(const Nvml& nvml, const char* function, Arguments... arguments) {
  Value value = 0;
  if (nvml.call(function, arguments..., &value) != 0) return std::nullopt;
  return static_cast<double>(value);
}

/// The result of a function whose last arguments are a buffer and its size.
template <class... Arguments>
std::string query_text(const Nvml& nvml, const char* function, Arguments... arguments) {
  std::array<char, 96> text{};  // NVML_DEVICE_NAME_V2_BUFFER_SIZE, the longest of them
  const int code = nvml.call(function, arguments..., text.data(), unsigned{text.size()});
  return code == 0 ? text.data() : "";
}

double count_nvlinks(const Nvml& nvml, void* device) {
  constexpr unsigned kMostLinks = 18;  // NVML_NVLINK_MAX_LINKS
  double active = 0;
  for (unsigned link = 0; link < kMostLinks; ++link)
    active += query(nvml, "nvmlDeviceGetNvLinkState", device, link) == 1.0 ? 1 : 0;
  return active;
}

}  // namespace

NvidiaGpus::NvidiaGpus() {
  const double count = nvml_.start() == 0 ? query(nvml_, "nvmlDeviceGetCount_v2").value_or(0) : 0;
  for (unsigned index = 0; index < count; ++index) {
    Gpu gpu{fmt::format("gpu {}", index)};
    gpu.code = nvml_.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu.device);
    // The count includes the GPUs of other jobs.
    if (gpu.code != Nvml::kNoPermission) gpus_.push_back(gpu);
  }
}

void NvidiaGpus::read(Snapshot& snapshot) const {
  snapshot.set("", kUsableGpus, static_cast<double>(std::ranges::count(gpus_, 0, &Gpu::code)));
  if (!nvml_.is_present()) return;
  snapshot.set("", "GPU driver",
               nvml_.start() == 0 ? query_text(nvml_, "nvmlSystemGetDriverVersion")
                                  : nvml_.describe(nvml_.start()));
  for (const Gpu& gpu : gpus_) {
    if (gpu.code == 0) {
      read(gpu, snapshot);
    } else {
      snapshot.set(gpu.part, kState, nvml_.describe(gpu.code));
    }
  }
}

void NvidiaGpus::read(const Gpu& gpu, Snapshot& snapshot) const {
  const auto& [part, device, code, reasons] = gpu;
  snapshot.set(part, kState, std::string(kActive));
  snapshot.set(part, kGpuModel, query_text(nvml_, "nvmlDeviceGetName", device));
  snapshot.set(part, "firmware", query_text(nvml_, "nvmlDeviceGetVbiosVersion", device));
  if (const auto milliwatts = query(nvml_, "nvmlDeviceGetEnforcedPowerLimit", device))
    snapshot.set(part, "power limit", *milliwatts / 1e3, "W");
  snapshot.set(part, kPcieWidth, query(nvml_, "nvmlDeviceGetCurrPcieLinkWidth", device), "lanes");
  // This is the best that the GPU and its slot allow. An idle GPU lowers the current generation.
  snapshot.set(part, kPcieGeneration, query(nvml_, "nvmlDeviceGetMaxPcieLinkGeneration", device));
  snapshot.set(part, kNvLinks, count_nvlinks(nvml_, device));
  snapshot.count(part, kPcieReplays, query(nvml_, "nvmlDeviceGetPcieReplayCounter", device));

  constexpr int kSinceDriverLoad = 0;  // NVML_VOLATILE_ECC
  for (const auto& [type, item] : {std::pair(0, kCorrectedErrors), {1, kUncorrectedErrors}}) {
    snapshot.count(part, item,
                   query<unsigned long long>(nvml_, "nvmlDeviceGetTotalEccErrors", device, type,
                                             kSinceDriverLoad));
  }
  unsigned corrected = 0;
  unsigned uncorrected = 0;
  unsigned is_pending = 0;
  unsigned has_failed = 0;
  if (nvml_.call("nvmlDeviceGetRemappedRows", device, &corrected, &uncorrected, &is_pending,
                 &has_failed) != 0)
    return;
  snapshot.count(part, kRemappedRows, corrected + uncorrected);
  if (is_pending != 0) snapshot.set(part, kState, "needs a reset to remap a row of memory");
  if (has_failed != 0) snapshot.set(part, kState, "failed to remap a row of memory");
}

void NvidiaGpus::poll() {
  for (Gpu& gpu : gpus_) {
    unsigned long long reasons = 0;
    // Newer drivers deprecate the second name.
    if (gpu.code == 0 &&
        (nvml_.call("nvmlDeviceGetCurrentClocksEventReasons", gpu.device, &reasons) == 0 ||
         nvml_.call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu.device, &reasons) == 0))
      gpu.reasons = gpu.reasons.value_or(0) | reasons;
  }
}

void NvidiaGpus::watch_throttling() {
  if (gpus_.empty()) return;
  poller_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(250)))
      poll();
  });
}

Readings NvidiaGpus::throttle_reasons() {
  // The bits of nvmlClocksEventReasons. Software and hardware each have a thermal slowdown.
  constexpr std::array<std::pair<unsigned, Name>, 4> kReasons{{{0x4, "power cap"},
                                                               {0x8, "hardware slowdown"},
                                                               {0x20 | 0x40, kThermalSlowdown},
                                                               {0x80, kPowerBrake}}};
  poller_ = {};
  poll();
  Readings readings;
  for (const Gpu& gpu : gpus_) {
    if (!gpu.reasons) continue;
    std::vector<std::string> names;
    for (const auto& [bits, name] : kReasons) {
      if ((*gpu.reasons & bits) != 0) names.emplace_back(name);
    }
    readings[{gpu.part, std::string(kThrottleReasons)}] =
        names.empty() ? "none" : join(names, " and ");
  }
  return readings;
}

}  // namespace nbodymark::inventory
