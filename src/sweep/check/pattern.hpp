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
/// Data that is only moved is random bits. Data that is reduced is whole numbers, or
/// quarters in a floating-point type, chosen so that
/// the result is exact in any order, never overflows, and has a closed form. They span the type's
/// range: a signed type has negative values, and an unsigned one has values with the top bit set.
/// Where the type is too narrow for all ranks to contribute to a sum or a product, a few do, and
/// which few changes with the position.
class Pattern {
 public:
  /// The pattern repeats after this many elements, so that a large buffer is filled and checked at
  /// the speed of memory. It is a prime, so that no library's fragments line up with it.
  static constexpr std::uint64_t kPeriod = 16381;

  constexpr Pattern(const DataType& type, Reduction reduction, int ranks, std::uint64_t salt)
      : type_(type), reduction_(reduction), ranks_(ranks), salt_(mix(salt)) {
    // Whole numbers up to 2^digits − 1 are exact in the type, and leave its top bit clear.
    const int digits = 8 * static_cast<int>(type.bytes) -
                       (type.exponent_bits > 0 ? type.exponent_bits : 1) -
                       (reduction == Reduction::mulsum ? 1 : 0);
    largest_ = (std::uint64_t{1} << digits) - 1;
    const std::uint64_t most =
        reduction == Reduction::prod ? digits / 2 + 1 : std::uint64_t{1} << (digits / 2);
    givers_ = ranks_ < most ? ranks_ : most;
    bases_ = reduction == Reduction::prod ? largest_ >> (givers_ - 1)
                                          : (largest_ - turns_sum()) / givers_;
  }

  [[nodiscard]] constexpr std::size_t element_bytes() const { return type_.bytes; }

  /// Element `index` of a rank's send buffer, or with Origin::kAllRanks the reduction of them all.
  /// Only the low element_bytes() count.
  [[nodiscard]] constexpr std::uint64_t bits(int rank, std::uint64_t index) const {
    index %= kPeriod;
    if (reduction_ == Reduction::none) return mix((salt_ ^ mix(rank)) + index);
    const std::uint64_t random = mix(salt_ + index);
    // At each position the ranks take their turns from another one on.
    std::uint64_t turn = kResult;
    if (rank != Origin::kAllRanks) {
      turn = rank + ((random & 0xffffffff) * ranks_ >> 32);
      if (turn >= ranks_) turn -= ranks_;
    }
    if (reduction_ == Reduction::avg && type_.exponent_bits > 0) return averaged(random, turn);
    const bool is_extreme = reduction_ == Reduction::max || reduction_ == Reduction::min;
    const std::uint64_t value =
        is_extreme ? extreme(random, turn)
                   : (reduction_ == Reduction::prod ? product(random, turn) : sum(random, turn));
    if (type_.exponent_bits == 0) return value;
    // Quarters are as exact as whole numbers, and show a library that drops fractions.
    const bool is_factor = reduction_ == Reduction::prod && turn != 0 && turn != kResult;
    return encode(static_cast<double>(static_cast<std::int64_t>(value)) / (is_factor ? 1 : 4),
                  type_);
  }

 private:
  // Each reduction's function gives one turn's value, or the result. Negative values are in two's
  // complement.
  static constexpr std::uint64_t kResult = ~std::uint64_t{0};

  /// From 0 to `count` − 1.
  static constexpr std::uint64_t below(std::uint64_t count, std::uint64_t random) {
    return count >> 32 == 0 ? (random >> 32) * count >> 32 : random % count;
  }

  [[nodiscard]] constexpr std::uint64_t turns_sum() const { return givers_ * (givers_ - 1) / 2; }

  /// Turn 0 has the extreme, anywhere in the range, and the others anything on one side of it.
  [[nodiscard]] constexpr std::uint64_t extreme(std::uint64_t random, std::uint64_t turn) const {
    std::uint64_t place = 1 + below(2 * largest_, random);
    if (turn != 0 && turn != kResult) place = below(place, mix(random + turn));
    if (reduction_ == Reduction::min) place = 2 * largest_ - place;
    return type_.is_unsigned() ? place : place - largest_;
  }

  /// Turn k gives base + k. At a quarter of the positions turn 0 is negative, at another quarter
  /// all are, and in an unsigned type turn 0 has the top bit at half of them.
  [[nodiscard]] constexpr std::uint64_t sum(std::uint64_t random, std::uint64_t turn) const {
    const std::uint64_t base = 1 + below(bases_, random);
    const std::uint64_t variant = random & 3;
    std::uint64_t first = base;
    if (variant >= 2 && type_.is_unsigned()) first += largest_ + 1;
    if (variant == 2 && !type_.is_unsigned()) first = -base;

    std::uint64_t value = turn == 0 ? first : (turn < givers_ ? base + turn : 0);
    if (turn == kResult) value = first + (givers_ - 1) * base + turns_sum();
    if (variant == 3 && !type_.is_unsigned()) value = -value;
    if (turn != kResult) return value;
    if (reduction_ == Reduction::mulsum) return value * kMulsumFactor;
    if (reduction_ != Reduction::avg) return value;
    if (type_.is_unsigned()) return value / ranks_;
    return static_cast<std::int64_t>(value) / static_cast<std::int64_t>(ranks_);
  }

  /// Turn 0 gives the base, and a few others 2. At half of the positions the result is negative or,
  /// in an unsigned type, has the top bit.
  [[nodiscard]] constexpr std::uint64_t product(std::uint64_t random, std::uint64_t turn) const {
    if (turn != 0 && turn != kResult) return turn < givers_ ? 2 : 1;
    std::uint64_t base = 1 + below(bases_, random);
    if ((random & 1) != 0) base = type_.is_unsigned() ? base + bases_ + 1 : -base;
    return turn == 0 ? base : base << (givers_ - 1);
  }

  /// A float's average is rounded, in an order that is the library's choice. One power of two among
  /// zeros rounds the same way in all of them.
  [[nodiscard]] constexpr std::uint64_t averaged(std::uint64_t random, std::uint64_t turn) const {
    if (turn != 0 && turn != kResult) return 0;
    const double given = ((random & 1) != 0 ? -1 : 1) * static_cast<double>(1U << below(8, random));
    return encode(turn == 0 ? given : given / static_cast<double>(ranks_), type_);
  }

  DataType type_;
  Reduction reduction_;
  std::uint64_t ranks_;
  std::uint64_t salt_;
  std::uint64_t largest_ = 0;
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
