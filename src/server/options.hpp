#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <troupe/limits.hpp>
#include <troupe/policy.hpp>

namespace troupe::server {

/// What `troupe serve` is told. docs/server.md explains each.
struct Options {
  std::filesystem::path story;                 ///< If empty, the stories are those in the database.
  std::vector<std::filesystem::path> locales;  ///< Of that story.
  std::string database = "troupe.db";          ///< A file, or a URL that may have a password in it.
  std::string host = "127.0.0.1";
  std::uint16_t port = 8080;
  std::string advertise;
  unsigned threads = 0;
  WorldPolicy policy = WorldPolicy::isolated();
  std::string recover_at;
  bool watch = false;

  std::vector<std::string> cues;
  std::vector<std::string> asyncs;
  std::vector<std::string> fallbacks;
  std::vector<std::string> kinds;

  std::string admin_token;  ///< If empty, one is made and kept.
  bool open = false;
  std::vector<std::string> origins;

  std::size_t max_body = std::size_t{1} << 20;
  std::size_t max_upload = std::size_t{16} << 20;
  std::size_t max_connections = 10'000;
  std::size_t max_requests = 4096;
  std::int64_t max_flows = 10'000'000;
  std::int64_t max_worlds = 1'000'000;
  unsigned client_seconds = 10;
  /// Each turn and each flow is stored whole, so they may be far smaller than the library allows.
  Limits limits{.output_bytes = std::size_t{1} << 20, .memory_bytes = std::size_t{16} << 20};

  std::size_t resident_flows = 100'000;
  double idle_seconds = 300;
  double history_hours = 72;
  std::int64_t transcript_turns = 1000;
};

}  // namespace troupe::server
