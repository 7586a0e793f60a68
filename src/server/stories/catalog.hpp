#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/thread_pool.hpp>

#include "cluster/leases.hpp"
#include "locks.hpp"
#include "store/committer.hpp"
#include "stories/version.hpp"
#include "subscribers.hpp"

namespace troupe::server {

struct Activation {
  std::optional<VersionNumber> version;  ///< With none, it is a rollback to the one that was active before.
  bool forced = false;
  std::optional<std::string> file_digest = {};  ///< Set if the version is the server's story file.
  std::optional<Receipt> receipt = {};
};

enum class VersionSource : std::uint8_t {
  Request,
  CommandLine,  ///< The version is also activated if it is new, and may undo what other command lines activated.
};

/// The stories in the store, and which version of each is active. What it says is always on the disk.
class Catalog {
public:
  /// Stories are compiled in the `background`.
  Catalog(Store& store, Committer& committer, Leases& leases, Subscribers& subscribers, asio::thread_pool& background)
      : store_(store), committer_(committer), leases_(leases), subscribers_(subscribers), background_(background) {}

  Task<> load();
  /// Ends when it has all that other nodes had changed by the time of the call.
  Task<> refresh();

  /// No reference into these outlasts a suspension.
  [[nodiscard]] const std::map<std::string, StoredStory, std::less<>>& stories() const { return stories_; }
  /// These throw a `Refusal` if there is none.
  [[nodiscard]] const StoredStory& story(std::string_view name) const;
  Task<VersionPtr> version(std::string story, VersionNumber number);
  Task<VersionPtr> active(const std::string& name) { return version(name, story(name).active); }
  /// Null for the unknown version, or one that only an earlier release of Troupe could compile.
  Task<VersionPtr> version_if_it_compiles(std::string story, VersionNumber number);

  Task<StoryVersion> compile(Bundle bundle);
  /// Stores a version unless the story has one with its digest, and gives whether it did. A story's first is active.
  Task<std::pair<VersionPtr, bool>> add(std::string story, StoryVersion version,
                                        VersionSource source = VersionSource::Request);
  Task<> activate(std::string story, Activation activation);
  /// Any other change to a story.
  Task<> edit(std::string story, std::function<void(StoredStory&)> change);

  /// A stored flow's save, as a version of its story can load it.
  Task<std::string> readable(std::string story, const FlowSave& save, const StoryVersion& reader);
  /// The same for any version.
  Task<std::string> with_its_places(std::string story, const FlowSave& save);

private:
  using VersionKey = std::pair<std::string, VersionNumber>;

  /// The sole right to change a story, on any node.
  struct Editing {
    KeyedMutex<std::string>::Lock here;
    Leases::Claim everywhere;
  };

  Task<Editing> begin_editing(std::string story);
  Task<> store(const Editing& editing, StoredStory story, Changes changes);
  Task<Changes> places_to_store(const StoryVersion& version);
  VersionPtr remember(const std::string& story, StoryVersion version, NodeNumber node);

  Store& store_;
  Committer& committer_;
  Leases& leases_;
  Subscribers& subscribers_;
  asio::thread_pool& background_;
  Mutex refreshing_;
  Moment refreshed_;  // When the last refresh that worked began.
  std::int64_t revision_ = 0;
  NodeNumber loaded_as_ = 0;
  std::map<std::string, StoredStory, std::less<>> stories_;
  std::map<VersionKey, VersionPtr> compiled_;
  KeyedMutex<std::string> editing_;
  KeyedMutex<VersionKey> compiling_;
};

}  // namespace troupe::server
