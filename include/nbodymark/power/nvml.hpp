#pragma once

#include <string>

namespace nbodymark {

/// NVML comes with the driver, so it is loaded at run time. Callers follow the signatures of
/// nvml.h, in which 0 is success and a device is a pointer.
class Nvml {
 public:
  static constexpr int kNoPermission = 4;
  static constexpr int kFunctionNotFound = 13;

  Nvml();
  ~Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  [[nodiscard]] bool is_present() const { return library_ != nullptr; }
  /// What nvmlInit returned.
  [[nodiscard]] int start() const { return start_; }

  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(symbol(name));
    return function != nullptr ? function(arguments...) : kFunctionNotFound;
  }

  [[nodiscard]] std::string describe(int code) const;

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* library_;
  int start_;
};

}  // namespace nbodymark
