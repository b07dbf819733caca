#pragma once

#include <cstddef>

// MPI's algorithms get their temporary buffers from malloc. Whether each call then pays for page
// faults depends on what the process has freed before, and can turn a gain into a loss.
namespace nbodymark {

/// glibc never returns less than 128 KiB, and an algorithm may hold its data twice.
inline constexpr std::size_t kLeastReturnedBytes = 64 << 10;

/// Makes malloc keep freed pages from now on, as it does once a program has freed a large array.
void keep_freed_pages();

/// Returns freed pages to the system once, so that the next call has to fault them in.
void return_freed_pages();

}  // namespace nbodymark
