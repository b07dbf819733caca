#pragma once

#include <array>
#include <string_view>

#include "nbodymark/diagnose/slow_copies.hpp"
#include "nbodymark/schema/columns.hpp"

namespace nbodymark {

/// How to convert a value to a rate, so that higher is better.
enum class Scale {
  rate,
  time,         ///< or anything else of which less is better: the rate is its inverse
  percent_lost  ///< the rate is the share that is left
};

/// A value by which the hosts of a check are compared with each other.
struct HealthMetric {
  std::string_view check;
  ResultKind kind;
  std::string_view column;
  std::string_view name;
  std::string_view unit;
  Scale scale;
  double least_share;  ///< of the baseline rate; 0 for a value that is shown, and not judged
  std::string_view cause;
};

/// A healthy host is shown with its check's first metric. Links are judged by PairMatrix, so their
/// `least_share` applies only to a rate that falls during a soak.
// clang-format off
inline constexpr auto kHealthMetrics = std::to_array<HealthMetric>({
    {"compute", ResultKind::nbody, "interactions_per_second", "rate", "interactions/s",
     Scale::rate, kLeastShareOfBaseline, "a throttled or busy processor"},
    {"memory", ResultKind::probe, "triad_gbs", "triad", "GB/s",
     Scale::rate, kLeastShareOfBaseline, "a missing channel or a slow module"},
    {"noise", ResultKind::probe, "lost_percent", "time lost", "%",
     Scale::percent_lost, 0.95, "a stray process, or interrupts"},
    {"noise", ResultKind::probe, "longest_pause_us", "longest pause", "us", Scale::time, 0, ""},
    {"links", ResultKind::collective, "t_avg_us", "latency", "us",
     Scale::time, 0.75, "its adapter, cable or switch port"},
    {"gpu", ResultKind::nbody, "interactions_per_second", "rate", "interactions/s",
     Scale::rate, kLeastShareOfBaseline, "a throttled or shared GPU"},
    // A lost generation, or half the lanes, halves these.
    {"gpu", ResultKind::probe, "to_gpu_gbs", "copy to GPU", "GB/s",
     Scale::rate, 0.75, "a narrow or slow PCIe link"},
    {"gpu", ResultKind::probe, "from_gpu_gbs", "copy from GPU", "GB/s",
     Scale::rate, 0.75, "a narrow or slow PCIe link"},
    {"gpu", ResultKind::probe, "memory_gbs", "GPU memory", "GB/s",
     Scale::rate, kLeastShareOfBaseline, "a low memory clock, or a shared GPU"},
    {"gpu", ResultKind::probe, "peer_gbs", "copy between GPUs", "GB/s",
     Scale::rate, 0.75, "a lost NVLink, or a narrow or slow PCIe link"},
    {"gpu", ResultKind::probe, "allreduce_gbs", "allreduce", "GB/s",
     Scale::rate, 0.75, "a slow link between GPUs, or a slow network adapter"}});
// clang-format on

/// The `part` of a wrong row whose fault is no one host's. Its `host` only wrote the row.
inline constexpr std::string_view kClusterPart = "cluster";
/// The item of an inventory row without a host, which shows that its run had limits.
inline constexpr std::string_view kLimitsItem = "limits";
/// The part of a wrong row that stands for all of a host's GPUs. A healthy host has no such row.
inline constexpr std::string_view kDriverPart = "driver";

}  // namespace nbodymark
