// NVML comes with the driver, so it is loaded at run time. The signatures are nvml.h's, in which 0
// is success and a device is a pointer.

#include <dlfcn.h>

#include <memory>

#include "nbodymark/core/error.hpp"
#include "src/power/sources.hpp"

namespace nbodymark {
namespace {

class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)), started_(call("nvmlInit_v2")) {}
  ~Nvml() {
    if (started_) call("nvmlShutdown");
    if (is_present()) dlclose(library_);
  }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  [[nodiscard]] bool is_present() const { return library_ != nullptr; }

  /// Whether it succeeded.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function =
        is_present() ? reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name)) : nullptr;
    return function != nullptr && function(arguments...) == 0;
  }

 private:
  void* library_;
  bool started_;
};

template <class Thousandths>
auto reader(const std::shared_ptr<Nvml>& nvml, const char* function, void* device) {
  return [=] {
    Thousandths value = 0;
    return nvml->call(function, device, &value)
               ? std::optional(Reading{static_cast<double>(value) / 1e3})
               : std::nullopt;
  };
}

}  // namespace

Source nvml_source() {
  const auto nvml = std::make_shared<Nvml>();
  unsigned gpus = 0;
  if (!nvml->call("nvmlDeviceGetCount_v2", &gpus) || gpus == 0) {
    return {"NVML", {}, nvml->is_present() ? "it finds no GPU" : "not present"};
  }
  Source source{"NVML"};
  for (unsigned index = 0; index < gpus; ++index) {
    void* device = nullptr;
    // The counter moves up to 0.1 s apart. GPUs before Volta have only the power, a mean over 1 s.
    const bool found = nvml->call("nvmlDeviceGetHandleByIndex_v2", index, &device);
    Sensor sensor{
        .read = reader<unsigned long long>(nvml, "nvmlDeviceGetTotalEnergyConsumption", device),
        .shortest_seconds = 2};
    if (found && !sensor.read()) {
      sensor = {.read = reader<unsigned>(nvml, "nvmlDeviceGetPowerUsage", device),
                .counts_energy = false,
                .shortest_seconds = 5};
    }
    if (!found || !sensor.read())
      return {"NVML", {}, fmt::format("GPU {} reports neither energy nor power", index)};
    source.sensors.push_back(std::move(sensor));
  }
  return source;
}

}  // namespace nbodymark
