#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace nbodymark {

enum class TypeId {
  byte,
  int8,
  uint8,
  int32,
  uint32,
  int64,
  uint64,
  half,
  fp32,
  fp64,
  bfloat16,
  f8e4m3,
  f8e5m2
};

struct DataType {
  TypeId id;
  std::string_view name;
  std::size_t bytes;
  int exponent_bits;  ///< 0 for an integer

  [[nodiscard]] constexpr bool is_unsigned() const {
    return id == TypeId::byte || id == TypeId::uint8 || id == TypeId::uint32 ||
           id == TypeId::uint64;
  }
};

/// IMB's byte, which is never reduced, and then nccl-tests' types.
inline constexpr std::array<DataType, 13> kDataTypes{{
    {TypeId::byte, "byte", 1, 0},
    {TypeId::int8, "int8", 1, 0},
    {TypeId::uint8, "uint8", 1, 0},
    {TypeId::int32, "int32", 4, 0},
    {TypeId::uint32, "uint32", 4, 0},
    {TypeId::int64, "int64", 8, 0},
    {TypeId::uint64, "uint64", 8, 0},
    {TypeId::half, "half", 2, 5},
    {TypeId::fp32, "float", 4, 8},
    {TypeId::fp64, "double", 8, 11},
    {TypeId::bfloat16, "bfloat16", 2, 8},
    {TypeId::f8e4m3, "f8e4m3", 1, 4},
    {TypeId::f8e5m2, "f8e5m2", 1, 5},
}};

enum class Reduction { none, sum, prod, max, min, avg, mulsum };

/// What mulsum multiplies each rank's values by.
inline constexpr int kMulsumFactor = 2;

struct NamedReduction {
  Reduction id;
  std::string_view name;
};

inline constexpr std::array<NamedReduction, 6> kReductions{{{Reduction::sum, "sum"},
                                                            {Reduction::prod, "prod"},
                                                            {Reduction::max, "max"},
                                                            {Reduction::min, "min"},
                                                            {Reduction::avg, "avg"},
                                                            {Reduction::mulsum, "mulsum"}}};

}  // namespace nbodymark
