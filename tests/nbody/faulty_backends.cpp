#include "tests/nbody/faulty_backends.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "nbodymark/core/text.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark::test {
namespace {

class FaultyDevice final : public Device {
 public:
  FaultyDevice(std::unique_ptr<Device> real, std::string fault)
      : real_(std::move(real)), fault_(std::move(fault)) {}

  Buffer allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  void download(std::span<std::byte> to, const std::byte* from) override {
    real_->download(to, from);
  }
  PairSums pair_sums(const Pairs& pairs) override { return real_->pair_sums(pairs); }
  void drain() override { real_->drain(); }
  PeakProbe issue_multiply_adds(std::size_t rounds) override {
    if (fault_ != "one-kiloflops") return real_->issue_multiply_adds(rounds);
    return {static_cast<double>(rounds), 1000};
  }
  [[nodiscard]] double weight_flops() const override { return real_->weight_flops(); }
  void with_step(const Action& step, const std::function<void(const Action&)>& body) override {
    real_->with_step(step, body);
  }

  /// The first three uploads are blocks of positions, whose last quarter is the masses.
  void upload(std::byte* to, std::span<const std::byte> from) override {
    real_->upload(to, from);
    ++uploads_;
    std::byte* const masses = to + from.size() / 4 * 3;
    if (fault_ == "swapped-mass" && uploads_ <= 3)
      std::swap_ranges(masses + 800, masses + 808, masses + 808);
    if (fault_ == "flipped-bit" && uploads_ == 1) to[0] ^= std::byte{1};
    if (fault_ == "nan" && uploads_ == 4) std::fill_n(to, 8, std::byte{0xff});
  }

  void add_forces(const Pairs& pairs, const Action& poll) override {
    if (fault_ == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (fault_ == "hang") std::this_thread::sleep_for(std::chrono::minutes(5));
    if (fault_ == "throw") throw run_error("the device fell off the bus");
    const std::size_t rows = pairs.rows.count;
    const std::size_t columns = pairs.columns.count;
    if (fault_ == "dropped-tile" && pairs.diagonal == 0 && rows > 176) {
      real_->add_forces(pairs.slice(0, 160, 0, columns), poll);
      real_->add_forces(pairs.slice(160, 176, 160, columns - 16), poll);
      real_->add_forces(pairs.slice(176, rows, 176, columns), poll);
    } else {
      real_->add_forces(fault_ == "dropped-tail" ? pairs.slice(0, rows, 0, columns - 1) : pairs,
                        poll);
    }
  }

  void update(std::span<const Update> updates, std::size_t reals) override {
    std::vector<Update> changed(updates.begin(), updates.end());
    for (Update& update : changed)
      update.factor *= fault_ == "long-step" && update.factor != 1 ? 1.01 : 1;
    real_->update(changed, reals);
  }

 private:
  std::unique_ptr<Device> real_;
  std::string fault_;
  int uploads_ = 0;
};

class FaultyBackend final : public Backend {
 public:
  FaultyBackend(std::unique_ptr<Backend> real, bool is_faulty)
      : Backend(real->kind()), real_(std::move(real)), is_faulty_(is_faulty) {}

  std::string skip_reason(bool takes_part) override { return real_->skip_reason(takes_part); }
  [[nodiscard]] std::string device_name() const override { return real_->device_name(); }
  std::unique_ptr<Transport> make_transport(const Communicator& ranks) override {
    return real_->make_transport(ranks);
  }

  [[nodiscard]] std::vector<Variant> variants(Precision precision) const override {
    if (planted_.empty()) return real_->variants(precision);
    std::vector<Variant> all;
    for (const std::string_view name : split(planted_, ','))
      all.push_back({std::string(name), ForceKernel::direct});
    return all;
  }
  std::vector<std::string> candidates(const Case& shape, const BodySource& source) override {
    if (planted_.empty()) return real_->candidates(shape, source);
    if (shape.kernel != ForceKernel::direct) return {};
    const auto names = split(planted_, ',');
    return {names.begin(), names.end()};
  }

  /// A case makes one device to prepare, and then one for each trial.
  std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) override {
    if (!planted_.empty()) {
      Case plain = shape;
      plain.variant = "";
      return std::make_unique<FaultyDevice>(real_->make_device(plain, law),
                                            is_faulty_ ? shape.variant : "");
    }
    std::string fault = environment_variable("FAULT").value_or("");
    if (!kind().distributed && shape.each == Each::none) fault = "";
    if (fault.ends_with("killed-in-trial-" + std::to_string(devices_))) std::raise(SIGKILL);
    fault = fault.substr(0, fault.find(','));
    if (++devices_ != 3 && fault == "flipped-bit") fault = "";
    if (fault == "first-case-is-off" && shape.threads == 1) fault = "long-step";
    if (fault == "flipped-bit-always" || (fault == "flipped-bit-first" && devices_ == 2))
      fault = "flipped-bit";
    return std::make_unique<FaultyDevice>(real_->make_device(shape, law), fault);
  }

 private:
  std::unique_ptr<Backend> real_;
  bool is_faulty_;
  /// Variants of the direct kernel, each of which has the fault of its name.
  std::string planted_ = environment_variable("VARIANTS").value_or("");
  int devices_ = 0;
};

}  // namespace

Backends faulty_backends(const Job& job) {
  Backends backends = all_backends(job);
  const bool is_last = job.world.rank() + 1 == job.world.size();
  if (is_last || environment_variable("VARIANTS")) {
    for (const int at : {0, 1})
      backends[at] = std::make_unique<FaultyBackend>(std::move(backends[at]), is_last);
  }
  return backends;
}

}  // namespace nbodymark::test
