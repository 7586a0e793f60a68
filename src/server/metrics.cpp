#include "metrics.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe::server {

void Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text += fmt::format("# HELP troupe_{0} {1}\n# TYPE troupe_{0} {2}\n", name, help, type);
}

void Exposition::sample(double value, std::string_view labels, std::string_view suffix) {
  text += fmt::format("troupe_{}{}{} {}\n", name_, suffix, labels.empty() ? "" : fmt::format("{{{}}}", labels), value);
}

void Histogram::observe(std::chrono::duration<double> time) {
  ++counts_[static_cast<std::size_t>(std::ranges::lower_bound(bounds, time.count()) - bounds.begin())];
  sum_ += time.count();
}

void Histogram::write(Exposition& out, std::string_view name, std::string_view help) const {
  out.family(name, "histogram", help);
  double total = 0;
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    total += static_cast<double>(counts_[index]);
    out.sample(total, index < bounds.size() ? fmt::format(R"(le="{}")", bounds[index]) : R"(le="+Inf")", "_bucket");
  }
  out.sample(sum_, {}, "_sum");
  out.sample(total, {}, "_count");
}

void Metrics::write(Exposition& out) const {
  out.family("requests_total", "counter", "Requests answered.");
  for (const auto& [labels, count] : requests)
    out.sample(static_cast<double>(count), fmt::format(R"(operation="{}",status="{}")", labels.first, labels.second));
  latency.write(out, "request_seconds", "From reading a request to having its answer, with the wait for the disk.");
  out.gauge("requests_in_hand", "Requests being worked on, apart from this one.", requests_in_hand - 1);
  out.gauge("connections", "Open connections.", connections());
  out.counter("turns_total", "Turns synced to the disk.", turns);
  out.counter("conflicts_total", "Requests refused because their turn had passed.", conflicts);
  out.counter("refused_picks_total", "Picks whose choice another flow had withdrawn.", refused_picks);
  out.counter("flows_loaded_total", "Flows brought back into memory.", flows_loaded);
  out.counter("flows_evicted_total", "Flows taken out of memory.", flows_evicted);
  out.counter("handles_minted_total", "Handles minted or imported.", handles_minted);
}

}  // namespace troupe::server
