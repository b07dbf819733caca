#include "nbodymark/gpu/handles.hpp"

#include "nbodymark/gpu/device_error.hpp"

namespace nbodymark::gpu {

void check(cudaError_t error, const char* call) {
  if (error != cudaSuccess)
    throw DeviceError(fmt::format("{} failed: {}", call, cudaGetErrorString(error)));
}

Stream make_stream(bool urgent) {
  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "cudaDeviceGetStreamPriorityRange");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least),
        "cudaStreamCreateWithPriority");
  return Stream(stream);
}

Event make_event(bool is_timed) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, is_timed ? cudaEventDefault : cudaEventDisableTiming),
        "cudaEventCreateWithFlags");
  return Event(event);
}

void order(const Stream& leader, const Event& event, const Stream& follower) {
  check(cudaEventRecord(event.get(), leader.get()), "cudaEventRecord");
  check(cudaStreamWaitEvent(follower.get(), event.get(), 0), "cudaStreamWaitEvent");
}

}  // namespace nbodymark::gpu
