#pragma once

#include <cuda_runtime_api.h>

#include <exception>
#include <memory>
#include <type_traits>

namespace nbodymark::gpu {

/// Throws a DeviceError that names the call, unless `error` is cudaSuccess.
void check(cudaError_t error, const char* call);

/// During unwinding the job is about to end, and a release could wait for ever on a dead peer.
template <auto kDestroy>
struct Release {
  void operator()(auto* handle) const {
    if (std::uncaught_exceptions() == 0) kDestroy(handle);
  }
};

template <class Handle, auto kDestroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<kDestroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// On the current GPU. An urgent stream's blocks start ahead of those that wait in other streams.
Stream make_stream(bool urgent = false);
Event make_event(bool is_timed = false);

/// Later work in `follower` waits for what is now in `leader`. This holds inside a capture too.
void order(const Stream& leader, const Event& event, const Stream& follower);

}  // namespace nbodymark::gpu
