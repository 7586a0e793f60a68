#include "stories/catalog.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include "log.hpp"
#include "refusal.hpp"

namespace troupe::server {
namespace {

/// Past this many, compiled versions that nothing is using leave memory.
constexpr std::size_t versions_kept = 16;
constexpr std::size_t deepest_rollback = 100;

/// Makes a version the active one, and gives the event that says so.
HistoryEvent make_active(StoredStory& story, VersionNumber version, bool forced) {
  story.active = version;
  story.forced = forced;
  ++story.activation;
  return {"activated", boost::json::serialize(boost::json::object{{"story", story.name}, {"version", version}})};
}

/// Adds to a list that keeps only its latest.
template <class T>
void push_bounded(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  if (list.size() > deepest_rollback) list.erase(list.begin());
}

/// Notes that the server has been given another file, and gives the version that is then to be active. Going back to an
/// earlier file brings back the activations as they were, so a mistaken start leaves no trace in them.
VersionNumber follow_file(StoredStory& story, const StoryVersion& file, bool is_new) {
  std::vector<VersionNumber> activations = story.earlier;
  activations.push_back(story.active);
  FileActivations left(std::exchange(story.file_digest, file.digest), std::move(activations));

  std::vector<FileActivations>& files = story.earlier_files;
  auto before = std::ranges::find(files, file.digest, &FileActivations::first);
  if (before == files.end() && file.number != story.active)
    before = std::ranges::find(files, file.number, [](const FileActivations& each) { return each.second.back(); });
  VersionNumber active = story.active;
  if (before != files.end()) {
    story.earlier = before->second;
    active = story.earlier.back();
    story.earlier.pop_back();
    if (before->first == file.digest) files.erase(before);
  } else if (is_new && file.number != active) {
    push_bounded(story.earlier, std::exchange(active, file.number));
  }
  push_bounded(files, std::move(left));
  return active;
}

void log_activation(const StoredStory& story) {
  log(Level::Info, "story_swapped", {{"story", story.name}, {"version", story.active}, {"forced", story.forced}});
}

}  // namespace

Task<> Catalog::load() {
  const NodeNumber node = leases_.node();
  std::vector<StoredStory> stored = co_await store_.stories();
  // A database that has failed over may have lost versions, and give their numbers to others.
  if (std::exchange(loaded_as_, node) != node) {
    stories_.clear();
    compiled_.clear();
  }
  for (StoredStory& story : stored) stories_[story.name] = story;
  subscribers_.notify_all();
}

Task<> Catalog::refresh() {
  if (!leases_.shared()) co_return;
  const Moment asked = std::chrono::steady_clock::now();
  const Mutex::Lock lock = co_await refreshing_.lock();
  if (refreshed_ > asked) co_return;
  const Moment began = std::chrono::steady_clock::now();
  const std::int64_t revision = co_await leases_.store().stories_revision();
  if (revision != revision_ || loaded_as_ != leases_.node()) co_await load();
  revision_ = revision;
  refreshed_ = began;
}

Task<Catalog::Editing> Catalog::begin_editing(std::string story) {
  Editing editing;
  editing.here = co_await editing_.lock(story);
  editing.everywhere = co_await leases_.lock("story " + story);
  co_await refresh();
  co_return editing;
}

const StoredStory& Catalog::story(std::string_view name) const {
  if (const auto found = stories_.find(name); found != stories_.end()) return found->second;
  throw Refusal(404, "no_such_story", fmt::format("there is no story '{}'; uploading a version of it makes it", name));
}

Task<VersionPtr> Catalog::version(std::string story, VersionNumber number) {
  const VersionKey key(story, number);
  const auto lock = co_await compiling_.lock(key);
  if (const auto found = compiled_.find(key); found != compiled_.end()) co_return found->second;
  const NodeNumber node = loaded_as_;
  const VersionNumber latest = this->story(story).latest;
  const std::optional<StoredVersion> stored = co_await store_.version(story, number);
  if (!stored) {
    throw Refusal(404, "no_such_version",
                  fmt::format("story '{}' has no version {}; it has 1 to {}", story, number, latest));
  }
  StoryVersion version = co_await run_on(background_.get_executor(),
                                         [&] { return StoryVersion::compile(Bundle::from_text(stored->bundle)); });
  version.number = number;
  version.digest = stored->digest;
  // They are missing only if another release of Troupe stored the version, and compiled it otherwise.
  Changes changes = co_await places_to_store(version);
  if (!changes.places.empty()) co_await committer_.commit(std::move(changes));
  co_return remember(story, std::move(version), node);
}

Task<Changes> Catalog::places_to_store(const StoryVersion& version) {
  Changes changes;
  const std::optional<std::string> stored = co_await store_.places(version.places);
  if (stored) co_return changes;
  std::string places = co_await run_on(background_.get_executor(), [&] { return all_places(version.story); });
  changes.places.emplace(version.places, std::move(places));
  co_return changes;
}

/// `node` is what `loaded_as_` was before the version was read or stored.
VersionPtr Catalog::remember(const std::string& story, StoryVersion version, NodeNumber node) {
  if (node != loaded_as_) throw storage_failed();
  if (compiled_.size() >= versions_kept) {
    std::erase_if(compiled_, [&](const auto& each) {
      return each.second.use_count() == 1 && stories_.at(each.first.first).active != each.first.second;
    });
  }
  const VersionKey key(story, version.number);
  return compiled_.try_emplace(key, std::make_shared<const StoryVersion>(std::move(version))).first->second;
}

Task<StoryVersion> Catalog::compile(Bundle bundle) {
  co_return co_await run_on(background_.get_executor(), [&] { return StoryVersion::compile(std::move(bundle)); });
}

Task<std::pair<VersionPtr, bool>> Catalog::add(std::string story, StoryVersion version, VersionSource source) {
  const Editing editing = co_await begin_editing(story);
  const NodeNumber node = loaded_as_;
  const std::optional<VersionNumber> known = co_await store_.version_with_digest(story, version.digest);
  Changes changes = co_await places_to_store(version);
  StoredStory edited = stories_.contains(story) ? stories_.at(story) : StoredStory{story};
  version.number = known ? *known : ++edited.latest;
  if (!known) changes.version = {story, version.number, version.digest, wall_now(), version.bundle.to_text()};
  if (edited.active == unknown_version) changes.history.push_back(make_active(edited, version.number, false));
  const bool other_file = source == VersionSource::CommandLine && version.digest != edited.file_digest;
  const VersionNumber active = other_file ? follow_file(edited, version, !known) : edited.active;
  const bool swaps = active != edited.active;
  if (swaps) changes.history.push_back(make_active(edited, active, false));
  if (!known || other_file || !changes.places.empty()) co_await store(editing, std::move(edited), std::move(changes));
  if (swaps) log_activation(this->story(story));
  co_return std::pair(remember(story, std::move(version), node), !known);
}

Task<> Catalog::activate(std::string story, Activation activation) {
  const Editing editing = co_await begin_editing(story);
  if (activation.receipt) {
    // This node may have lost its hold on the Idempotency-Key while it waited.
    const std::optional<Receipt> taken = co_await store_.receipt(activation.receipt->id);
    if (taken) throw Refusal(503, "busy", "another server has taken this request; send it again for the answer");
  }
  StoredStory edited = this->story(story);
  if (!activation.version) {
    if (edited.earlier.empty()) {
      throw Refusal(
          409, "wrong_state",
          fmt::format("story '{}' has no earlier activation to go back to; activate a version by its number", story));
    }
    activation.version = edited.earlier.back();
    edited.earlier.pop_back();
  } else if (*activation.version != edited.active) {
    push_bounded(edited.earlier, edited.active);
  }
  edited.earlier_files.clear();

  Changes changes;
  if (*activation.version != edited.active || (activation.forced && !edited.forced)) {
    changes.history.push_back(make_active(edited, *activation.version, activation.forced));
    if (activation.receipt) changes.receipts.emplace_back(*activation.receipt).body = changes.history.back().body;
  }
  if (activation.file_digest) edited.file_digest = *activation.file_digest;
  const bool changed = !changes.history.empty();
  co_await store(editing, std::move(edited), std::move(changes));
  if (changed) log_activation(this->story(story));
}

Task<> Catalog::edit(std::string story, std::function<void(StoredStory&)> change) {
  const Editing editing = co_await begin_editing(story);
  StoredStory edited = this->story(story);
  change(edited);
  Changes changes;
  co_await store(editing, std::move(edited), std::move(changes));
}

Task<> Catalog::store(const Editing& editing, StoredStory story, Changes changes) {
  changes.story = story;
  co_await committer_.commit(std::move(changes), editing.everywhere.lease());
  stories_[story.name] = story;
  // A refresh that began before the commit would put the old one back.
  co_await refresh();
}

Task<std::string> Catalog::readable(std::string story, const FlowSave& save, const StoryVersion& reader) {
  if (save.author.places.empty() || save.author.places == reader.places) co_return save.saved.json;
  co_return co_await with_its_places(std::move(story), save);
}

Task<std::string> Catalog::with_its_places(std::string story, const FlowSave& save) {
  if (save.author.places.empty()) co_return save.saved.json;
  const VersionPtr author = co_await version_if_it_compiles(std::move(story), save.author.version);
  if (author && author->places == save.author.places) co_return with_places(save.saved.json, author->story);
  const std::optional<std::string> places = co_await store_.places(save.author.places);
  co_return places ? with_places(save.saved.json, *places) : save.saved.json;
}

Task<VersionPtr> Catalog::version_if_it_compiles(std::string story, VersionNumber number) {
  if (number == unknown_version) co_return nullptr;
  try {
    co_return co_await version(std::move(story), number);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Io) throw;
  }
  co_return nullptr;
}

}  // namespace troupe::server
