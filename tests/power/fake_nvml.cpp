// Built as libnvidia-ml.so.1 for the tests: two GPUs that draw 100 W and 150 W. FAKE_NVML_ERROR is
// the code with which the first one's handle is refused. With FAKE_NVML_OWN_GPU, a process sees
// only the GPU that has its rank's number, as under Slurm's --gpus-per-task=1.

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

int nvmlDeviceGetTotalEnergyConsumption(const void* device, unsigned long long* millijoules) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  *millijoules = *static_cast<const int*>(device) *
                 std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  return 0;
}
}
