#pragma once

#include <functional>

#include "nbodymark/core/error.hpp"

// What a process that fails must call off before it exits, as NCCL's kernels would spin on. The
// list is the process's own, because it outlives the objects that an exception destroys.
namespace nbodymark {

/// For the main thread, as are the next two.
void add_abort(const void* owner, std::function<void()> abort);
void remove_abort(const void* owner);
/// Each runs once, and may never return.
void run_aborts();

bool has_aborts();

/// From another thread, which must not run them itself. The main thread looks while it waits.
void request_aborts();
bool aborts_are_requested();

/// Ends this process at once, so that the launcher ends the others and exits with that code. It
/// makes no MPI call, so any thread may call it.
[[noreturn]] void end_job(ExitCode code);

}  // namespace nbodymark
