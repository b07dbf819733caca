#pragma once

#include <cstddef>
#include <cstdint>

// What a kernel is asked to do, on any device.
namespace nbodymark {

enum class Precision { fp64, fp32 };
enum class ForceKernel { symmetric, direct, exact };

constexpr std::size_t real_bytes(Precision precision) {
  return precision == Precision::fp64 ? sizeof(double) : sizeof(float);
}

/// A square root, a product and a division. A multiply-add counts as two flops, and all else as
/// one.
inline constexpr double kDividedWeightFlops = 3;

/// For each ordered pair, where r⁻³ from r² takes `weight_flops`. Masked lanes do not count.
constexpr double flops_per_interaction(ForceKernel kernel, double weight_flops) {
  constexpr double kSquare = 9;  // three differences and three multiply-adds
  constexpr double kPull = 7;    // a product with the mass and three multiply-adds
  if (kernel == ForceKernel::exact) return kSquare + kDividedWeightFlops + kPull - 1;  // divides m
  if (kernel == ForceKernel::direct) return kSquare + weight_flops + kPull;
  return (kSquare + weight_flops + 2 * kPull) / 2;
}

/// Arrays are padded to, and ranges begin at, a multiple of this many bodies, so that no SIMD
/// vector leaves an array or straddles two threads' ranges.
inline constexpr std::size_t kBodyQuantum = 16;

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// The distance in reals between arrays of `count` bodies. Long ones are kept from lying a multiple
/// of 4 KiB apart, where a CPU takes a load from one for a store to another.
constexpr std::size_t array_stride(std::size_t count) {
  const std::size_t whole = round_up(count, kBodyQuantum);
  const bool aliases = whole >= 2048 && (whole + 2 * kBodyQuantum) % 512 <= 4 * kBodyQuantum;
  return aliases ? whole + 9 * kBodyQuantum : whole;
}

/// Consecutive bodies. `positions` points into four arrays (x, y, z, mass) and `accelerations`
/// into three; strides are the distances between those arrays, in reals.
struct BodyRange {
  Precision precision;
  std::size_t count;
  const std::byte* positions;
  std::size_t position_stride;
  std::byte* accelerations;  ///< null where nothing is added to these bodies
  std::size_t acceleration_stride;

  [[nodiscard]] BodyRange slice(std::size_t begin, std::size_t end) const {
    BodyRange part = *this;
    part.count = end - begin;
    part.positions += begin * real_bytes(precision);
    if (accelerations != nullptr) part.accelerations += begin * real_bytes(precision);
    return part;
  }
};

/// A rectangle of the interaction matrix. Row i is the same body as column i + diagonal. The
/// symmetric kernel and the pair sums take the columns after that one; the others, all but it.
struct Pairs {
  static constexpr std::int64_t kNoDiagonal = -(std::int64_t{1} << 60);

  BodyRange rows;
  BodyRange columns;
  std::int64_t diagonal;

  static Pairs within(const BodyRange& bodies) { return {bodies, bodies, 0}; }
  static Pairs between(const BodyRange& rows, const BodyRange& columns) {
    return {rows, columns, kNoDiagonal};
  }

  [[nodiscard]] Pairs slice(std::size_t row_begin, std::size_t row_end, std::size_t column_begin,
                            std::size_t column_end) const {
    return {rows.slice(row_begin, row_end), columns.slice(column_begin, column_end),
            diagonal + static_cast<std::int64_t>(row_begin - column_begin)};
  }
};

/// Sums over pairs, in fp64 and with G = 1, where s² = r² + ε².
struct PairSums {
  double potential = 0;  ///< −Σ mᵢmⱼ / s
  double virial = 0;     ///< −Σ mᵢmⱼ r² / s³, which equals Σ mᵢ xᵢ·aᵢ

  void add(const PairSums& other, double weight = 1) {
    potential += weight * other.potential;
    virial += weight * other.virial;
  }
};

/// out = base + factor × term, element by element, with the product rounded before the sum.
/// A null base or term counts as zero.
struct Update {
  std::byte* out;
  const std::byte* base = nullptr;
  double factor = 0;
  const std::byte* term = nullptr;
};

}  // namespace nbodymark
