#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <new>

namespace nbodymark {

/// Owned memory, on the host or on a GPU.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

inline Buffer no_buffer() { return {nullptr, nullptr}; }

/// Page-aligned and untouched, so that the thread that first writes it decides where it lies.
inline Buffer host_buffer(std::size_t bytes) {
  static constexpr std::align_val_t kPageBytes{4096};
  return {static_cast<std::byte*>(operator new(bytes, kPageBytes)),
          [](std::byte* data) { operator delete(data, kPageBytes); }};
}

}  // namespace nbodymark
