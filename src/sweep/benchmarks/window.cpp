#include "src/sweep/benchmarks/window.hpp"

#include <cstring>
#include <exception>

namespace nbodymark {
namespace {

std::vector<int> targets_of(const MpiRank& mpi) {
  const Targets targets = mpi.benchmark().targets;
  if (targets == Targets::all || mpi.messaging.sync == Sync::lock_all) return {};
  if (targets == Targets::partner || mpi.ranks == 2) return {mpi.partner};
  return {mpi.peer(-1), mpi.peer(1)};
}

}  // namespace

Window::Window(MpiRank& mpi, WindowKind kind, std::size_t bytes,
               const std::function<Buffer(std::size_t)>& allocate)
    : mpi_(mpi),
      sync_(mpi.messaging.sync),
      is_origin_(mpi.rank == 0 || mpi.benchmark().all_are_origins),
      targets_(targets_of(mpi)) {
  constexpr std::size_t kPageBytes =
      4096;  // so that each rank's part of a shared window is aligned
  bytes = (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
  const auto length = static_cast<MPI_Aint>(bytes);
  if (kind == WindowKind::allocate) {
    check_mpi(MPI_Win_allocate(length, 1, MPI_INFO_NULL, mpi.comm, static_cast<void*>(&memory_),
                               &handle_),
              "MPI_Win_allocate");
    std::memset(memory_, 0, bytes);
  } else {
    owned_ = allocate(bytes);
    memory_ = owned_.get();
    check_mpi(kind == WindowKind::create
                  ? MPI_Win_create(memory_, length, 1, MPI_INFO_NULL, mpi.comm, &handle_)
                  : MPI_Win_create_dynamic(MPI_INFO_NULL, mpi.comm, &handle_),
              "MPI_Win_create");
  }
  check_mpi(MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
  if (kind == WindowKind::dynamic) {
    check_mpi(MPI_Win_attach(handle_, memory_, length), "MPI_Win_attach");
    MPI_Get_address(memory_, &partner_start_);
    check_mpi(PMPI_Sendrecv_replace(&partner_start_, 1, MPI_AINT, mpi.partner, MpiRank::kTag,
                                    mpi.partner, MpiRank::kTag, mpi.comm, MPI_STATUS_IGNORE),
              "MPI_Sendrecv_replace");
  }
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Comm_group(mpi.comm, &all);
  MPI_Group_incl(all, 1, &mpi.partner, &partner_);
  MPI_Group_free(&all);
  mpi.window = this;
}

Window::~Window() {
  mpi_.window = nullptr;
  MPI_Group_free(&partner_);
  // It is collective, so after an error it would wait for a partner that never comes.
  if (std::uncaught_exceptions() == 0) MPI_Win_free(&handle_);
}

bool Window::holds_lock_throughout() const {
  return (sync_ == Sync::flush || sync_ == Sync::flush_local) && is_origin_;
}

/// Locking one's own window makes its private and public copies agree. Fences, posts and waits do
/// so themselves.
void Window::synchronise_own_memory() const {
  if (is_active(sync_)) return;
  check_mpi(PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, mpi_.rank, 0, handle_), "MPI_Win_lock");
  check_mpi(PMPI_Win_unlock(mpi_.rank, handle_), "MPI_Win_unlock");
}

void Window::open() {
  synchronise_own_memory();
  check_mpi(PMPI_Barrier(mpi_.comm), "MPI_Barrier");
  if (holds_lock_throughout()) lock();
  if (mpi_.messaging.fences == Fences::closing_only) fence(0);
}

void Window::close() {
  if (holds_lock_throughout()) unlock();
  check_mpi(PMPI_Barrier(mpi_.comm), "MPI_Barrier");
  synchronise_own_memory();
}

void Window::lock() const {
  const int type = mpi_.messaging.locks_exclusively ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
  if (targets_.empty()) check_mpi(MPI_Win_lock_all(0, handle_), "MPI_Win_lock_all");
  for (const int target : targets_)
    check_mpi(MPI_Win_lock(type, target, 0, handle_), "MPI_Win_lock");
}

void Window::unlock() const {
  if (targets_.empty()) check_mpi(MPI_Win_unlock_all(handle_), "MPI_Win_unlock_all");
  for (const int target : targets_) check_mpi(MPI_Win_unlock(target, handle_), "MPI_Win_unlock");
}

void Window::flush() const {
  const bool is_local = sync_ == Sync::flush_local;
  if (targets_.empty())
    check_mpi(is_local ? MPI_Win_flush_local_all(handle_) : MPI_Win_flush_all(handle_),
              "MPI_Win_flush_all");
  for (const int target : targets_)
    check_mpi(is_local ? MPI_Win_flush_local(target, handle_) : MPI_Win_flush(target, handle_),
              "MPI_Win_flush");
}

void Window::fence(int assertion) const {
  const bool asserts = mpi_.messaging.fences == Fences::both_with_assertions;
  check_mpi(MPI_Win_fence(asserts ? assertion : 0, handle_), "MPI_Win_fence");
}

void Window::begin_fenced_iteration() const {
  if (!is_pending_ && mpi_.messaging.fences != Fences::closing_only) fence(MPI_MODE_NOPRECEDE);
}

void Window::begin_epoch(bool is_origin, bool is_target) const {
  if (sync_ == Sync::pscw && is_target)
    check_mpi(MPI_Win_post(partner_, 0, handle_), "MPI_Win_post");
  if (!is_origin) return;
  if (sync_ == Sync::pscw) check_mpi(MPI_Win_start(partner_, 0, handle_), "MPI_Win_start");
  if (sync_ == Sync::lock || sync_ == Sync::lock_all) lock();
}

void Window::end_epoch(bool is_origin, bool is_target) const {
  if (sync_ == Sync::fence) return fence(MPI_MODE_NOSUCCEED);
  if (is_origin) {
    if (sync_ == Sync::flush || sync_ == Sync::flush_local) return flush();
    if (sync_ != Sync::pscw) return unlock();
    check_mpi(MPI_Win_complete(handle_), "MPI_Win_complete");
  }
  if (sync_ == Sync::pscw && is_target) check_mpi(MPI_Win_wait(handle_), "MPI_Win_wait");
}

}  // namespace nbodymark
