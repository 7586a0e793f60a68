#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace troupe::server {

/// Writes Prometheus's text format.
class Exposition {
public:
  /// Starts a metric. Its samples follow.
  void family(std::string_view name, std::string_view type, std::string_view help);
  void sample(double value, std::string_view labels = {}, std::string_view suffix = {});

  void counter(std::string_view name, std::string_view help, auto value) { single(name, "counter", help, value); }
  void gauge(std::string_view name, std::string_view help, auto value) { single(name, "gauge", help, value); }

  std::string text;

private:
  void single(std::string_view name, std::string_view type, std::string_view help, auto value) {
    family(name, type, help);
    sample(static_cast<double>(value));
  }

  std::string_view name_;
};

class Histogram {
public:
  void observe(std::chrono::duration<double> time);
  void write(Exposition& out, std::string_view name, std::string_view help) const;

private:
  static constexpr std::array bounds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0};

  std::array<std::uint64_t, bounds.size() + 1> counts_{};
  double sum_ = 0;
};

/// What has happened since the server started.
struct Metrics {
  void write(Exposition& out) const;

  std::map<std::pair<std::string_view, unsigned>, std::uint64_t> requests;  ///< By operation and status.
  Histogram latency;
  std::function<std::size_t()> connections = [] { return 0; };
  std::size_t requests_in_hand = 0;
  std::uint64_t turns = 0;
  std::uint64_t conflicts = 0;
  std::uint64_t refused_picks = 0;
  std::uint64_t flows_loaded = 0;
  std::uint64_t flows_evicted = 0;
  std::uint64_t handles_minted = 0;
};

}  // namespace troupe::server
