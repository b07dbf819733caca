#include "src/sweep/check/pattern.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "nbodymark/core/names.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/sweep/frontends/dialect.hpp"
#include "src/sweep/timing/lateness.hpp"
#include "src/sweep/timing/overlap.hpp"

namespace nbodymark::test {
namespace {

const DataType& type_of(TypeId id) { return row_of(kDataTypes, id); }

/// By the formats' definitions, in a type that holds every 64-bit integer. Only normal numbers and
/// 0 occur.
long double decode(std::uint64_t bits, const DataType& type) {
  const int width = 8 * static_cast<int>(type.bytes);
  const bool has_top_bit = (bits >> (width - 1) & 1) != 0;
  const std::uint64_t rest = bits % (1ULL << (width - 1));
  if (type.exponent_bits == 0) {
    const long double top = has_top_bit ? std::ldexp(1.0L, width - 1) : 0;
    return static_cast<long double>(rest) + (type.name.starts_with('u') ? top : -top);
  }
  if (rest == 0) return 0;
  const int fraction_bits = width - 1 - type.exponent_bits;
  const int exponent =
      static_cast<int>(rest >> fraction_bits) - ((1 << (type.exponent_bits - 1)) - 1);
  return (has_top_bit ? -1 : 1) *
         std::ldexp(
             1 + std::ldexp(static_cast<double>(rest % (1ULL << fraction_bits)), -fraction_bits),
             exponent);
}

long double rounded(long double value, const DataType& type) {
  return decode(encode(static_cast<double>(value), type), type);
}

bool fits(long double value, const DataType& type) {
  if (type.exponent_bits > 0) return rounded(value, type) == value;
  const long double half = std::ldexp(1.0L, 8 * static_cast<int>(type.bytes) - 1);
  return type.name.starts_with('u') ? value >= 0 && value < 2 * half
                                    : value >= -half && value < half;
}

TEST(Pattern, EncodesKnownValues) {
  EXPECT_EQ(encode(1234567, type_of(TypeId::fp32)), std::bit_cast<std::uint32_t>(1234567.0F));
  EXPECT_EQ(encode(1.0 / 3, type_of(TypeId::fp32)), std::bit_cast<std::uint32_t>(1.0F / 3));
  EXPECT_EQ(encode(1.0 / 3, type_of(TypeId::half)), 0x3555U);
  EXPECT_EQ(encode(-2, type_of(TypeId::half)), 0xc000U);
  EXPECT_EQ(encode(65504, type_of(TypeId::half)), 0x7bffU);
  EXPECT_EQ(encode(1.0 / 3, type_of(TypeId::bfloat16)), 0x3eabU);
  EXPECT_EQ(encode(448, type_of(TypeId::f8e4m3)), 0x7eU);
  EXPECT_EQ(encode(57344, type_of(TypeId::f8e5m2)), 0x7bU);
}

/// Reduces one element the long way, and fails if any partial result would be rounded.
long double reduce_by_hand(const Pattern& pattern, const DataType& type, Reduction reduction,
                           int ranks, std::uint64_t index) {
  const double factor = reduction == Reduction::mulsum ? kMulsumFactor : 1;
  long double result = factor * decode(pattern.bits(0, index), type);
  for (int rank = 1; rank < ranks; ++rank) {
    const long double value = factor * decode(pattern.bits(rank, index), type);
    if (reduction == Reduction::prod) {
      result *= value;
    } else if (reduction == Reduction::max || reduction == Reduction::min) {
      result = reduction == Reduction::max ? std::max(result, value) : std::min(result, value);
    } else {
      result += value;
    }
    if (!fits(result, type)) return NAN;
  }
  if (reduction != Reduction::avg) return result;
  if (type.exponent_bits == 0) return (result - std::fmod(result, ranks)) / ranks;
  return rounded(static_cast<double>(result) / ranks, type);
}

TEST(Pattern, ReducesExactlyInEveryTypeAtAnyRankCount) {
  for (const DataType& type : std::span(kDataTypes).subspan(1)) {
    for (const auto& [reduction, name] : kReductions) {
      for (const int ranks : {1, 2, 3, 22, 384, 20000}) {
        if (reduction == Reduction::avg && type.bytes <= 2 && ranks > 22) continue;  // subnormal
        const Pattern pattern(type, reduction, ranks, 7);
        for (std::uint64_t index = 0; index < 40; ++index) {
          ASSERT_EQ(decode(pattern.bits(Origin::kAllRanks, index), type),
                    reduce_by_hand(pattern, type, reduction, ranks, index))
              << type.name << ' ' << name << " on " << ranks;
        }
      }
    }
  }
}

TEST(Pattern, EveryReductionHasValuesWithAndWithoutTheTopBit) {
  for (const DataType& type : std::span(kDataTypes).subspan(1)) {
    for (const auto& [reduction, name] : kReductions) {
      if (reduction == Reduction::avg && type.is_unsigned()) continue;  // it halves the sum
      const Pattern pattern(type, reduction, 2, 7);
      std::set<std::uint64_t> top_bits;
      for (std::uint64_t index = 0; index < 32; ++index)
        top_bits.insert(pattern.bits(Origin::kAllRanks, index) >> (8 * type.bytes - 1) & 1);
      EXPECT_EQ(top_bits.size(), 2U) << type.name << ' ' << name;
    }
  }
}

TEST(Pattern, EveryRankContributesSomewhereInANarrowType) {
  const Pattern pattern(type_of(TypeId::int8), Reduction::sum, 384, 7);
  for (int rank = 0; rank < 384; ++rank) {
    std::set<std::uint64_t> values;
    for (std::uint64_t index = 0; index < 1024; ++index) values.insert(pattern.bits(rank, index));
    EXPECT_GT(values.size(), 4U);
  }
}

TEST(Overlap, FollowsEachToolsFormula) {
  const std::array<Overlap, 2> ranks{{{.pure_us = 10, .overall_us = 24, .compute_us = 20},
                                      {.pure_us = 30, .overall_us = 50, .compute_us = 40}}};
  // IMB: (30 + 40 − 50) / max(30, 40). OSU: 1 − (37 − 30) / 20.
  EXPECT_DOUBLE_EQ(combine_overlaps(ranks, OverlapRule::slowest_rank, 1e-8).percent, 50);
  EXPECT_DOUBLE_EQ(combine_overlaps(ranks, OverlapRule::mean_of_ranks, 1e-8).percent, 65);
}

TEST(Sizes, FollowEachToolsRules) {
  using Sizes = std::vector<std::uint64_t>;
  EXPECT_EQ(sizes_by_exponents("3:5"), (Sizes{0, 8, 16, 32}));
  EXPECT_EQ(sizes_by_exponents("1"), (Sizes{0, 1, 2}));
  EXPECT_EQ(sizes_in({0, 9, 3}), (Sizes{0, 1, 3, 9}));
  EXPECT_EQ(sizes_in({8, 40, 1, 16}), (Sizes{8, 24, 40}));
  EXPECT_EQ(sizes_in_file("# sizes\r\n 1K \r\n\r\n4096M # large", "f"),
            (Sizes{1024, 4'294'967'296}));

  const auto floats_in_a_block = [](const Dialect& dialect, const char* name, std::uint64_t bytes) {
    const Series series{
        .operation = find_operation(name), .ranks = 3, .type = type_of(TypeId::fp32)};
    return dialect.task_for({series.operation}, {}).size_rule(series, bytes).value().block_elements;
  };
  EXPECT_EQ(floats_in_a_block(imb_dialect(), "Allreduce", 1), 1U);
  EXPECT_EQ(floats_in_a_block(imb_dialect(), "Allgather", 1024), 256U);
  EXPECT_EQ(floats_in_a_block(nccl_dialect(), "all_gather", 1024), 84U);
  EXPECT_EQ(floats_in_a_block(nccl_dialect(), "all_gather", 32), 0U);

  const RepetitionRule rule;
  EXPECT_EQ(rule.calls_for(0, 0, 2, 1e-6), 1000U);
  EXPECT_EQ(rule.calls_for(32 << 10, 0, 2, 1e-6), 1000U);
  EXPECT_EQ(rule.calls_for(64 << 10, 0, 2, 1e-6), 640U);
  EXPECT_EQ(rule.calls_for(4 << 20, 0, 2, 1e-6), 10U);
  EXPECT_EQ(rule.calls_for(1 << 30, 0, 2, 1e-6), 1U);
}

TEST(Lateness, NeedsMoreThanSkewAndClockErrorExplain) {
  const auto late = [](double lag_seconds, double error_seconds, double call_seconds) {
    const std::array<ArrivalLag, 3> ranks{{{0, 0}, {lag_seconds, error_seconds}, {1e-6, 0}}};
    const auto found = judge_lateness(ranks, call_seconds);
    return found ? found->process : -1;
  };
  EXPECT_EQ(late(100e-6, 1e-6, 100e-6), 1);
  EXPECT_EQ(late(3e-6, 1e-6, 5e-6), -1);
  EXPECT_EQ(late(100e-6, 30e-6, 100e-6), -1);
  EXPECT_EQ(late(100e-6, 1e-6, 0.1), -1);
}

TEST(Lateness, ClocksThatDriftAreBroughtTogether) {
  EXPECT_DOUBLE_EQ(on_root_clock(15, {10, 100, 0}, {20, 102, 0}), 116);
}

TEST(Percentiles, AreByNearestRank) {
  std::vector<double> values(200);
  for (int at = 0; at < 200; ++at) values[at] = 200 - at;
  EXPECT_EQ(percentile(values, 99), 198);
  EXPECT_EQ(median(values), 100.5);
}

}  // namespace
}  // namespace nbodymark::test
