#pragma once

#include <malloc.h>

#include <climits>
#include <cstddef>

// MPI's algorithms get their temporary buffers from malloc. Whether each call then pays for page
// faults depends on what the process has freed before, and can turn a gain into a loss.
namespace nbodymark {

/// glibc never returns less than 128 KiB, and an algorithm may hold its data twice.
inline constexpr std::size_t kLeastReturnedBytes = 64 << 10;

/// From now on, as in a program that has freed a large array.
inline void keep_freed_pages() {
  constexpr int kLargestThresholdBytes = 32 << 20;  // that glibc reaches by itself
  mallopt(M_MMAP_THRESHOLD, kLargestThresholdBytes);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

/// Once, so that the next call finds none.
inline void return_freed_pages() { malloc_trim(0); }

}  // namespace nbodymark
