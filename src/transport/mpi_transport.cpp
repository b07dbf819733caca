#include "nbodymark/transport/mpi_transport.hpp"

#include <utility>
#include <vector>

#include "nbodymark/comm/native.hpp"

namespace nbodymark {
namespace {

constexpr int kTransferTag = 2;

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(Communicator ranks)
      : ranks_(std::move(ranks)), comm_(ranks_.native().handle) {}

  void begin_transfers(std::span<const Message> sends, std::span<const Message> receives) override {
    for (const Message& message : receives) {
      const Extent extent(message.bytes, MPI_BYTE);
      check_mpi(MPI_Irecv(message.data, extent.count(), extent.type(), message.peer, kTransferTag,
                          comm_, &requests_.emplace_back()),
                "MPI_Irecv");
    }
    for (const Message& message : sends) {
      const Extent extent(message.bytes, MPI_BYTE);
      check_mpi(MPI_Isend(message.data, extent.count(), extent.type(), message.peer, kTransferTag,
                          comm_, &requests_.emplace_back()),
                "MPI_Isend");
    }
  }

  void advance() override {
    if (requests_.empty()) return;
    int finished = 0;
    check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished,
                          MPI_STATUSES_IGNORE),
              "MPI_Testall");
    if (finished != 0) requests_.clear();
  }

  void finish_transfers() override {
    if (requests_.empty()) return;
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
    requests_.clear();
  }

  void all_gather(const std::byte* part, std::byte* whole, std::size_t bytes) override {
    const Extent block(bytes, MPI_BYTE);
    check_mpi(
        MPI_Allgather(part, block.count(), block.type(), whole, block.count(), block.type(), comm_),
        "MPI_Allgather");
  }

 private:
  Communicator ranks_;
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks) {
  return std::make_unique<MpiTransport>(ranks);
}

}  // namespace nbodymark
