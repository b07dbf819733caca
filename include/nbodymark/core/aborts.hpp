#pragma once

#include <functional>

#include "nbodymark/core/error.hpp"

// Actions that a failing process must run before it exits, or NCCL's kernels would keep spinning.
// The list is global, because it must outlive the objects that an exception destroys.
namespace nbodymark {

/// Only the main thread may call this function and the next two.
void add_abort(const void* owner, std::function<void()> abort);
void remove_abort(const void* owner);
/// Runs each action once. An action may never return.
void run_aborts();

bool has_aborts();

/// Other threads must not run the actions, so they ask the main thread, which checks while it
/// waits.
void request_aborts();
bool aborts_are_requested();

/// Ends this process at once, so that the launcher ends the others and exits with that code. It
/// makes no MPI call, so any thread may call it.
[[noreturn]] void end_job(ExitCode code);

}  // namespace nbodymark
