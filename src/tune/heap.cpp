#include "src/tune/heap.hpp"

// SimGrid's compiler makes these macros, which would break their declarations in malloc.h.
#undef malloc
#undef calloc
#undef realloc
#undef free
#include <malloc.h>

#include <climits>

namespace nbodymark {

void keep_freed_pages() {
  constexpr int kLargestThresholdBytes = 32 << 20;  // that glibc reaches by itself
  mallopt(M_MMAP_THRESHOLD, kLargestThresholdBytes);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

void return_freed_pages() { malloc_trim(0); }

}  // namespace nbodymark
