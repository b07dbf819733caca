#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "nbodymark/core/error.hpp"

namespace nbodymark {

/// An error that every rank throws at the same point, so that it is printed once.
class SharedError : public Error {
 public:
  explicit SharedError(const Error& error) : Error(error) {}
};

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// A group of ranks, and the untimed bookkeeping between them. Timed transfers use a Transport.
/// Rank 0 is the root of every rooted call.
class Communicator {
 public:
  struct Native;  ///< defined in comm/native.hpp, which keeps mpi.h out of most files

  explicit Communicator(std::shared_ptr<const Native> native);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] const Native& native() const { return *native_; }

  /// As MPI_Comm_split, with `part` as the colour and `place` as the key. Ranks with a negative
  /// `part` get no communicator.
  [[nodiscard]] std::optional<Communicator> split(int part, int place = 0) const;
  /// Ranks below `count`; the others get nothing.
  [[nodiscard]] std::optional<Communicator> first_ranks(int count) const {
    return split(rank_ < count ? 0 : -1);
  }
  /// The ranks that share this one's memory.
  [[nodiscard]] Communicator same_host() const;

  void barrier() const;

  /// Leaves this rank's core free until the root wakes it. `told` gets each value that the root
  /// sends with tell_last_sleeper().
  void sleep_until_woken(const std::function<void(double)>& told) const;
  /// Only the root calls these two. `seconds` must not be negative.
  void tell_last_sleeper(double seconds) const;
  void wake_from(int first_sleeper) const;

  /// Runs `work`, which must not communicate, on every rank. If it throws on any, all throw the
  /// first such rank's error as a SharedError.
  void agree(const std::function<void()>& work) const;

  void sum(std::span<double> values) const;
  void sum(std::span<long double> values) const;
  /// Modulo 2^64.
  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const;
  void max(std::span<double> values) const;
  void min(std::span<double> values) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] int min(int value) const;
  /// The lowest rank for which it holds, or else size().
  [[nodiscard]] int first_rank_where(bool holds) const { return min(holds ? rank() : size()); }

  template <Plain T>
  void broadcast(T& value, int root = 0) const {
    broadcast_bytes(&value, sizeof value, root);
  }
  void broadcast(std::string& text, int root = 0) const;
  template <Plain T>
  void broadcast(std::vector<T>& values) const {
    std::size_t count = values.size();
    broadcast(count);
    values.resize(count);
    broadcast_bytes(values.data(), count * sizeof(T), 0);
  }

  template <Plain T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) const {
    std::vector<T> values(size_);
    all_gather_bytes(&value, values.data(), sizeof value);
    return values;
  }
  [[nodiscard]] std::vector<std::string> all_gather(const std::string& text) const;

  /// `whole` is needed only on the root. Each rank has a consecutive `part` of it.
  template <Plain T>
  void scatter(std::span<const T> whole, std::span<T> part) const {
    scatter_items(whole.data(), part.data(), part.size(), sizeof(T));
  }
  template <Plain T>
  void gather(std::span<const T> part, std::span<T> whole) const {
    gather_items(part.data(), whole.data(), part.size(), sizeof(T));
  }
  /// The root gets all parts in rank order, and the other ranks get an empty vector.
  template <Plain T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& part) const {
    const std::uint64_t count = sum(std::uint64_t{part.size()});
    std::vector<T> whole(is_root() ? count : 0);
    gather<T>(part, whole);
    return whole;
  }

 private:
  void broadcast_bytes(void* data, std::size_t bytes, int root) const;
  void all_gather_bytes(const void* part, void* whole, std::size_t bytes) const;
  void scatter_items(const void* whole, void* part, std::size_t count,
                     std::size_t item_bytes) const;
  void gather_items(const void* part, void* whole, std::size_t count, std::size_t item_bytes) const;

  std::shared_ptr<const Native> native_;
  int rank_ = 0;
  int size_ = 0;
};

/// The name that MPI gives this rank's host.
std::string host_name();

std::string mpi_library_version();

/// Whether this runs under SimGrid's SMPI, where all ranks take turns on one real thread, and the
/// hosts and MPI_Wtime are simulated.
bool is_simulated();

}  // namespace nbodymark
