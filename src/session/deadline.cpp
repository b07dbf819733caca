#include "nbodymark/session/deadline.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::chrono::duration<double> kTick{0.25};
constexpr std::chrono::duration<double> kTimeToSpeak{4};

}  // namespace

void end_process(const std::string& message) {
  std::thread([] {
    std::this_thread::sleep_for(kTimeToSpeak);
    end_job(ExitCode::failed);
  }).detach();
  print_error(message);
  // The main thread aborts if it is waiting for a GPU, and then exits itself.
  const bool were_under_way = aborts_are_requested();
  request_aborts();
  if (has_aborts() && !were_under_way) std::this_thread::sleep_for(kTimeToSpeak);
  end_job(ExitCode::failed);
}

Deadline::Deadline(double limit_seconds, bool speaks_first, std::string message) {
  if (limit_seconds <= 0 || is_simulated()) return;
  const double ticks = (limit_seconds + (speaks_first ? 0 : kTimeToSpeak.count())) / kTick.count();
  thread_ = std::jthread([ticks, text = std::move(message)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any sleep;
    std::unique_lock lock(mutex);
    for (std::uint64_t tick = 0; static_cast<double>(tick) < ticks; ++tick) {
      if (sleep.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) return;
    }
    end_process(text);
  });
}

void Deadline::release() {
  if (thread_.joinable()) thread_.detach();
}

}  // namespace nbodymark
