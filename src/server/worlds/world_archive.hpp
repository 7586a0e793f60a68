#pragma once

// A whole world as one JSON object, which depends on no database and no version of the story:
//
//     {"troupe_world": 1, "story", "version", "digest", "open", "entries": [save],
//      "flows": [{"flow", "key", "turn", "save"}], "handles": [{"$handle", "id", "recipe"}]}

#include <memory>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "http.hpp"
#include "worlds/resident_world.hpp"
#include "worlds/trial_report.hpp"

namespace troupe::server {

/// Reads one moment of the store a page at a time, so the world plays on and little of it is in memory.
class WorldExport {
public:
  explicit WorldExport(Context& context) : context_(context), store_(context.store->snapshot()) {}

  /// Throws a `Refusal` if there is no such world.
  Task<> begin(std::string world);
  Task<> write(Stream& stream);

private:
  Task<> write_flows(Stream& stream);
  Task<> write_handles(Stream& stream);

  Context& context_;
  std::unique_ptr<StoreReader> store_;
  StoredWorld world_;
  std::string opening_;
};

/// Fills a new world that is stopped.
class WorldImport {
public:
  explicit WorldImport(ResidentWorld& world) : world_(world) {}

  /// Tries all of it on the world's version. Throws `BadSave`.
  Task<> read(const boost::json::value& archive);
  [[nodiscard]] const TrialReport& report() const { return report_; }
  [[nodiscard]] std::int64_t flow_count() const { return std::ssize(flows_); }
  /// Adds it to the world's changes, and gives each flow's new id under its old one.
  Task<boost::json::object> write();

private:
  struct ImportedFlow {
    FlowNumber old_number = 0;
    std::string key;
    std::string language;
    std::int64_t turn = 0;
    std::string_view status;
    TurnText text;
    Saved save;
  };

  static ImportedFlow read_flow(const boost::json::value& json);
  /// Completes a flow from what its trial made of it, and gives whether it loses anything.
  bool settle_flow(ImportedFlow& flow, Outcome outcome);

  ResidentWorld& world_;
  TrialReport report_;
  bool open_ = false;
  Entries entries_;
  std::vector<ImportedFlow> flows_;
  std::vector<StoredHandle> handles_;
};

}  // namespace troupe::server
