#include <array>
#include <memory>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/power/nvml.hpp"
#include "src/power/sources.hpp"

namespace nbodymark {
namespace {

template <class Thousandths>
auto reader(const std::shared_ptr<Nvml>& nvml, const char* function, void* device) {
  return [=] {
    Thousandths value = 0;
    return nvml->call(function, device, &value) == 0
               ? std::optional(Reading{static_cast<double>(value) / 1e3})
               : std::nullopt;
  };
}

}  // namespace

Source nvml_source() {
  const auto nvml = std::make_shared<Nvml>();
  if (!nvml->is_present()) return {"NVML", {}, "not present"};
  unsigned gpus = 0;
  int code = nvml->start() != 0 ? nvml->start() : nvml->call("nvmlDeviceGetCount_v2", &gpus);
  if (code != 0) return {"NVML", {}, nvml->describe(code)};

  Source source{"NVML"};
  for (unsigned index = 0; index < gpus; ++index) {
    void* device = nullptr;
    code = nvml->call("nvmlDeviceGetHandleByIndex_v2", index, &device);
    if (code == Nvml::kNoPermission) continue;  // the count includes the GPUs of other jobs
    if (code != 0) return {"NVML", {}, fmt::format("GPU {}: {}", index, nvml->describe(code))};
    // The counter moves up to 0.1 s apart. GPUs before Volta have only the power, a mean over 1 s.
    Sensor sensor{
        .read = reader<unsigned long long>(nvml, "nvmlDeviceGetTotalEnergyConsumption", device),
        .shortest_seconds = 2};
    if (!sensor.read()) {
      unsigned milliwatts = 0;
      if (code = nvml->call("nvmlDeviceGetPowerUsage", device, &milliwatts); code != 0) {
        return {"NVML",
                {},
                fmt::format("GPU {} reports neither energy nor power: {}", index,
                            nvml->describe(code))};
      }
      sensor = {.read = reader<unsigned>(nvml, "nvmlDeviceGetPowerUsage", device),
                .counts_energy = false,
                .shortest_seconds = 5};
    }
    std::array<char, 96> uuid{};  // NVML_DEVICE_UUID_V2_BUFFER_SIZE
    nvml->call("nvmlDeviceGetUUID", device, uuid.data(), static_cast<unsigned>(uuid.size()));
    sensor.gpu_uuid = uuid.data();
    source.sensors.push_back(std::move(sensor));
  }
  if (source.sensors.empty()) {
    source.skip_reason = gpus == 0 ? "it finds no GPU" : "this job may read none of the GPUs";
  } else if (source.sensors.size() < gpus) {
    source.name += fmt::format(" (without {} that this job may not read)",
                               counted(gpus - source.sensors.size(), "GPU"));
  }
  return source;
}

}  // namespace nbodymark
