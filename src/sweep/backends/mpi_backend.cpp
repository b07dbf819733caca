#include <utility>

#include "src/sweep/backends/backend.hpp"
#include "src/sweep/benchmarks/window.hpp"

namespace nbodymark {
namespace {

class MpiBackend final : public SweepBackend {
 public:
  MpiBackend(const Communicator& processes, std::shared_ptr<Memory> memory, bool all_on_host)
      : memory_(std::move(memory)), all_on_host_(all_on_host), mpi_(processes) {}

  [[nodiscard]] BackendRules rules() const override { return kMpiRules; }
  Memory& memory(int /*local_rank*/) override { return *memory_; }
  void select(const Operation& operation, const Messaging& messaging) override {
    mpi_.select(operation, messaging);
  }

  std::shared_ptr<std::byte> expose(std::size_t bytes) override {
    WindowKind kind = mpi_.messaging.window_kind;
    if (kind == WindowKind::allocate && !all_on_host_) kind = WindowKind::create;
    const auto window = std::make_shared<Window>(
        mpi_, kind, bytes, [this](std::size_t length) { return memory_->allocate(length); });
    return {window, window->memory()};
  }
  void get_ready_for(const Call& call) override { mpi_.get_ready_for(call); }
  void open() override {
    if (mpi_.window != nullptr) mpi_.window->open();
  }
  void close() override {
    if (mpi_.window != nullptr) mpi_.window->close();
  }

  // A GPU's fills and checks wait for it themselves, so the timed calls need not.
  void run(std::span<const Call> calls) override { mpi_.run(calls.front()); }
  void poll() override { mpi_.poll(); }
  void wait() override {
    mpi_.wait();
    if (mpi_.window != nullptr) mpi_.window->complete();
  }

 private:
  std::shared_ptr<Memory> memory_;
  bool all_on_host_;
  MpiRank mpi_;
};

}  // namespace

std::unique_ptr<SweepBackend> make_mpi_backend(const Communicator& processes,
                                               std::shared_ptr<Memory> memory, bool all_on_host) {
  return std::make_unique<MpiBackend>(processes, std::move(memory), all_on_host);
}

}  // namespace nbodymark
