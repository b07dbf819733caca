#pragma once

#include <cstddef>
#include <cstdint>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/schema/encode.hpp"
#include "src/sweep/benchmarks/benchmark.hpp"

// The test data. All of it is constexpr, so that GPU kernels share it.
namespace nbodymark {

/// What every rank sends, and what a reduction must give, as a function of the position alone.
///
/// Data that is only moved is random bits. Data that is reduced is small whole numbers, chosen so
/// that the result is exact in any order and has a closed form. Where the type is too narrow for
/// all ranks to contribute to one element, a few do, and which few changes with the position.
class Pattern {
 public:
  /// Elements after which it repeats, so that a large buffer is filled and checked at the speed of
  /// memory. A prime, so that no library's fragments line up with it.
  static constexpr std::uint64_t kPeriod = 16381;

  constexpr Pattern(const DataType& type, Reduction reduction, int ranks, std::uint64_t salt)
      : type_(type), reduction_(reduction), ranks_(ranks), salt_(mix(salt)) {
    // Whole numbers up to 2^digits − 1 are exact in the type, and in the doubles used here.
    int digits =
        8 * static_cast<int>(type.bytes) - (type.exponent_bits > 0 ? type.exponent_bits : 1);
    digits = (digits < 53 ? digits : 53) - (reduction == Reduction::mulsum ? 1 : 0);
    const std::uint64_t largest = (std::uint64_t{1} << digits) - 1;
    const std::uint64_t most =
        reduction == Reduction::prod ? digits / 2 + 1 : std::uint64_t{1} << (digits / 2);
    givers_ = ranks_ < most ? ranks_ : most;
    bases_ =
        reduction == Reduction::prod ? largest >> (givers_ - 1) : (largest - turns_sum()) / givers_;
    if (bases_ > kMostBases) bases_ = kMostBases;
  }

  [[nodiscard]] constexpr std::size_t element_bytes() const { return type_.bytes; }

  /// Element `index` of a rank's send buffer, or with Origin::kAllRanks the reduction of them all.
  /// Only the low element_bytes() count.
  [[nodiscard]] constexpr std::uint64_t bits(int rank, std::uint64_t index) const {
    index %= kPeriod;
    if (reduction_ == Reduction::none) return mix((salt_ ^ mix(rank)) + index);
    const std::uint64_t random = mix(salt_ + index);
    const std::uint64_t base = 1 + ((random >> 32) * bases_ >> 32);
    if (rank == Origin::kAllRanks) return encode(reduced(base), type_);
    std::uint64_t turn = rank + ((random & 0xffffffff) * ranks_ >> 32);
    if (turn >= ranks_) turn -= ranks_;
    return encode(static_cast<double>(given(base, turn)), type_);
  }

 private:
  static constexpr std::uint64_t kMostBases = std::uint64_t{1} << 31;

  [[nodiscard]] constexpr std::uint64_t turns_sum() const { return givers_ * (givers_ - 1) / 2; }

  /// A float's average is rounded, in an order that is the library's choice. One power of two among
  /// zeros rounds the same way in all of them.
  [[nodiscard]] constexpr bool lone_giver() const {
    return reduction_ == Reduction::avg && type_.exponent_bits > 0;
  }

  [[nodiscard]] constexpr std::uint64_t given(std::uint64_t base, std::uint64_t turn) const {
    if (lone_giver()) return turn == 0 ? std::uint64_t{1} << (base % 8) : 0;
    if (reduction_ == Reduction::prod) return turn == 0 ? base : (turn < givers_ ? 2 : 1);
    if (turn < givers_) return base + turn;
    return reduction_ == Reduction::min ? base + givers_ : 0;
  }

  [[nodiscard]] constexpr double reduced(std::uint64_t base) const {
    if (lone_giver()) return static_cast<double>(given(base, 0)) / static_cast<double>(ranks_);
    std::uint64_t result = givers_ * base + turns_sum();
    if (reduction_ == Reduction::prod) result = base << (givers_ - 1);
    if (reduction_ == Reduction::max) result = base + givers_ - 1;
    if (reduction_ == Reduction::min) result = base;
    if (reduction_ == Reduction::avg) result /= ranks_;
    if (reduction_ == Reduction::mulsum) result *= kMulsumFactor;
    return static_cast<double>(result);
  }

  DataType type_;
  Reduction reduction_;
  std::uint64_t ranks_;
  std::uint64_t salt_;
  std::uint64_t givers_ = 0;  ///< ranks that contribute to one element
  std::uint64_t bases_ = 0;
};

/// Consecutive elements of a pattern, and the memory that holds them or should.
struct Segment {
  std::byte* data;
  std::size_t elements;
  Pattern pattern;
  int rank;
  std::uint64_t first_index;
};

}  // namespace nbodymark
