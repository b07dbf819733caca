#include "nbodymark/core/aborts.hpp"

#include <atomic>
#include <map>
#include <utility>

namespace nbodymark {
namespace {

struct Aborts {
  std::map<const void*, std::function<void()>> by_owner;
  std::atomic<bool> any = false;
  std::atomic<bool> requested = false;
};

Aborts& aborts() {
  static Aborts list;
  return list;
}

}  // namespace

void add_abort(const void* owner, std::function<void()> abort) {
  aborts().by_owner[owner] = std::move(abort);
  aborts().any = true;
}

void remove_abort(const void* owner) {
  aborts().by_owner.erase(owner);
  aborts().any = !aborts().by_owner.empty();
}

void run_aborts() {
  for (const auto& [owner, abort] : std::exchange(aborts().by_owner, {})) abort();
  aborts().any = false;
}

bool has_aborts() { return aborts().any; }
void request_aborts() { aborts().requested = true; }
bool aborts_are_requested() { return aborts().requested; }

}  // namespace nbodymark
