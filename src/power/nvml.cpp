#include "nbodymark/power/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace nbodymark {

Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)), start_(call("nvmlInit_v2")) {}

Nvml::~Nvml() {
  if (start_ == 0) call("nvmlShutdown");
  if (is_present()) dlclose(library_);
}

std::string Nvml::describe(int code) const {
  const auto text = reinterpret_cast<const char* (*)(int)>(symbol("nvmlErrorString"));
  return text != nullptr ? text(code) : fmt::format("error {}", code);
}

void* Nvml::symbol(const char* name) const {
  return is_present() ? dlsym(library_, name) : nullptr;
}

}  // namespace nbodymark
