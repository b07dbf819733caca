// Built as libnvidia-ml.so.1 for the tests: two GPUs that draw 100 W and 150 W. FAKE_NVML_ERROR is
// the code with which the first one's handle is refused. With FAKE_NVML_OWN_GPU, a process sees
// only the GPU that has its rank's number, as under Slurm's --gpus-per-task=1.
// FAKE_NVML_TROUBLE lists faults of rank 0's second GPU: ecc, remap, narrow, nvlink and hot.

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

constexpr std::array kWatts{100, 150};

bool sees_only_own_gpu() { return std::getenv("FAKE_NVML_OWN_GPU") != nullptr; }

int own_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(name)) return std::stoi(rank);
  }
  return 0;
}

bool has(const void* device, const std::string& trouble) {
  const char* troubles = std::getenv("FAKE_NVML_TROUBLE");
  return troubles != nullptr && own_rank() == 0 && device == &kWatts[1] &&
         std::string(troubles).find(trouble) != std::string::npos;
}

template <class Value>
int give(Value* result, unsigned value) {
  *result = value;
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
const char* nvmlErrorString(int code) { return code == 15 ? "GPU is lost" : "Unknown Error"; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = sees_only_own_gpu() ? 1 : kWatts.size();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const void** device) {
  const char* error = std::getenv("FAKE_NVML_ERROR");
  if (error != nullptr && index == 0) return std::stoi(error);
  *device = &kWatts.at(sees_only_own_gpu() ? own_rank() : index);
  return 0;
}

int nvmlDeviceGetUUID(const void* device, char* uuid, unsigned length) {
  std::snprintf(uuid, length, "GPU-%d", *static_cast<const int*>(device));
  return 0;
}

int nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "1.2.3");
  return 0;
}

int nvmlDeviceGetName(const void* /*device*/, char* name, unsigned length) {
  std::snprintf(name, length, "Stand-in");
  return 0;
}

int nvmlDeviceGetEnforcedPowerLimit(const void* /*device*/, unsigned* milliwatts) {
  return give(milliwatts, 300'000);
}

int nvmlDeviceGetCurrPcieLinkWidth(const void* device, unsigned* lanes) {
  return give(lanes, has(device, "narrow") ? 8 : 16);
}

int nvmlDeviceGetMaxPcieLinkGeneration(const void* /*device*/, unsigned* generation) {
  return give(generation, 4);
}

/// Every GPU has a replay now and then.
int nvmlDeviceGetPcieReplayCounter(const void* /*device*/, unsigned* count) {
  static unsigned replays = 0;
  return give(count, ++replays);
}

int nvmlDeviceGetNvLinkState(const void* device, unsigned link, int* is_active) {
  constexpr int kInvalidArgument = 2;
  if (link >= 4) return kInvalidArgument;
  return give(is_active, link == 2 && has(device, "nvlink") ? 0 : 1);
}

int nvmlDeviceGetTotalEccErrors(const void* device, int is_uncorrected, int /*counter*/,
                                unsigned long long* count) {
  static unsigned errors = 0;
  return give(count, is_uncorrected == 1 && has(device, "ecc") ? errors++ : 0);
}

int nvmlDeviceGetRemappedRows(const void* device, unsigned* corrected, unsigned* uncorrected,
                              unsigned* is_pending, unsigned* has_failed) {
  *corrected = 1;
  *uncorrected = *is_pending = 0;
  return give(has_failed, has(device, "remap") ? 1 : 0);
}

/// Only the name that older drivers have. Every GPU is at its power cap.
int nvmlDeviceGetCurrentClocksThrottleReasons(const void* device, unsigned long long* reasons) {
  return give(reasons, has(device, "hot") ? 0x4 | 0x8 | 0x40 : 0x4);
}

int nvmlDeviceGetTotalEnergyConsumption(const void* device, unsigned long long* millijoules) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  *millijoules = *static_cast<const int*>(device) *
                 std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  return 0;
}
}
