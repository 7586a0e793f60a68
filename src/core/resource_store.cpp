#include "core/resource_store.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include <boost/container_hash/hash.hpp>

#include "core/insist.hpp"
#include "story/builtins.hpp"
#include "story/entropy.hpp"

namespace troupe::detail {

KindRetention RetentionCounters::read() const {
  const std::uint64_t gone = dropped;  // First, so that a mint and a drop in between cannot make `live` negative.
  const std::uint64_t made = minted;
  return {.live = made - gone, .last_sweep_drops = last_sweep_drops, .minted = made, .dropped = gone};
}

HandleRetentionMetrics read_retention(const HandleKinds& kinds, std::span<const RetentionCounters> counters) {
  HandleRetentionMetrics metrics;
  for (std::size_t index = 0; index < kinds.size(); ++index)
    metrics.emplace(KindsAccess::at(kinds, index).name, counters[index].read());
  return metrics;
}

std::uint64_t token_base(std::uint64_t entropy) {
  return 1 + entropy % ((std::uint64_t{1} << 53) - (std::uint64_t{1} << 48));
}

std::uint64_t fresh_entropy() {
  // `std::random_device` prefers the processor's seed instruction, which can take tens of microseconds. And a system
  // call would be much of the cost of a world, so one serves for many.
  thread_local std::array<std::uint64_t, 32> drawn;
  thread_local std::size_t left = 0;
  if (left == 0) {
    story::draw_entropy(drawn);
    left = drawn.size();
  }
  // The children of a fork have the same numbers left, and the clock sets theirs apart.
  std::size_t entropy = drawn[--left];
  boost::hash_combine(entropy, std::chrono::steady_clock::now().time_since_epoch().count());
  return entropy;
}

void ResourceStore::Activity::clear() {
  read.clear();
  written.clear();
  dead.clear();
  scanned = false;
}

ResourceStore::ResourceStore(const ErasedKind& kind, std::shared_ptr<RootSink> roots, RetentionCounters& counters,
                             std::uint64_t first_id)
    : kind_(kind),
      kind_id_(detail::kind_id(kind.name)),
      roots_(std::move(roots)),
      counters_(counters),
      next_id_(first_id),
      inner_(kind, roots_) {}

void ResourceStore::open_to_change(std::uint64_t id) {
  if (kind_.shows_handles) changed_.push_back(id);
}

[[TROUPE_NOINLINE]] void ResourceStore::end_activity() {
  activity_.clear();
  if (changed_.empty()) return;
  std::ranges::sort(changed_);
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());
  for (const std::uint64_t id : changed_) {
    if (const auto found = entries_.find(id); found != entries_.end())
      inner_.update({kind_id_, id}, found->second.resource.get());
  }
  changed_.clear();
}

// A root is reported before its entry is stamped. A snapshot that begins before the report arrives is then counted in
// the stamp, or else sees the report before it sweeps.
std::optional<Handle> ResourceStore::hand_out_again(std::uint64_t id, Entry& entry) {
  if (entry.hidden) return std::nullopt;
  Handle handle = roots_->hold({kind_id_, id});
  entry.hidden = inner_.any_in(id) && !roots_->revive({kind_id_, id}, entry.handed_out_at);
  if (entry.hidden) return std::nullopt;
  entry.handed_out_at = roots_->snapshots();
  return handle;
}

Handle ResourceStore::restore(std::uint64_t id, ErasedResource& resource) {
  activity_.written.push_back(population);
  open_to_change(id);
  Handle handle = roots_->hold({kind_id_, id});
  Entry& entry = entries_[id];
  entry = {std::move(resource), roots_->snapshots(), counters_.minted++};
  return handle;
}

Handle ResourceStore::mint(ErasedResource resource) {
  while (entries_.contains(next_id_)) ++next_id_;
  activity_.written.push_back(next_id_);
  return restore(next_id_++, resource);
}

std::optional<Handle> ResourceStore::hold(std::uint64_t id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return std::nullopt;
  std::optional<Handle> handle = hand_out_again(id, found->second);
  if (!handle) drop(found);  // Its recipe may be about to take its place.
  return handle;
}

std::vector<ResourceStore::Aged> ResourceStore::by_age(const std::vector<Token>* only) const {
  std::vector<Aged> resources;
  const auto add = [&](const Entries::value_type& entry) {
    resources.push_back({entry.second.order, {kind_id_, entry.first}, entry.second.resource.get()});
  };
  if (only == nullptr) {
    std::ranges::for_each(entries_, add);
  } else {
    for (const Token& token : *only) {
      if (const auto found = entries_.find(token.id); token.kind == kind_id_ && found != entries_.end()) add(*found);
    }
  }
  std::ranges::sort(resources, {}, &Aged::age);
  return resources;
}

void* ResourceStore::get(const Handle& handle, Access access, bool report_dead) {
  const Token token = HandleAccess::token(handle);
  const auto found = token.kind == kind_id_ ? entries_.find(token.id) : entries_.end();
  if (found == entries_.end()) {
    if (token.kind == kind_id_) activity_.read.push_back(population);  // A load may yet bring it back.
    if (report_dead) activity_.dead.push_back(token);
    return nullptr;
  }
  (access == Access::Write ? activity_.written : activity_.read).push_back(token.id);
  if (access == Access::Write) open_to_change(token.id);
  return found->second.resource.get();
}

std::optional<ErasedResource> ResourceStore::remove(const Handle& handle) {
  if (get(handle, Access::Write, false) == nullptr) return std::nullopt;
  activity_.written.push_back(population);
  const Token token = HandleAccess::token(handle);
  const auto found = entries_.find(token.id);
  ErasedResource resource = std::move(found->second.resource);
  entries_.erase(found);
  inner_.release(token);
  ++counters_.dropped;
  return resource;
}

std::optional<Handle> ResourceStore::find(const std::function<bool(const void*)>& matches) {
  activity_.scanned = true;
  std::vector<Entries::value_type*> matching;
  for (auto& entry : entries_) {
    // One that holds others may prove to be hidden, and so rules out no younger one.
    if (!matching.empty() && !kind_.shows_handles && entry.second.order > matching.back()->second.order) continue;
    if (matches(entry.second.resource.get())) matching.push_back(&entry);
  }
  std::ranges::sort(matching, {}, [](const auto* entry) { return entry->second.order; });
  for (auto* entry : matching) {
    if (std::optional<Handle> handle = hand_out_again(entry->first, entry->second)) return handle;
  }
  return std::nullopt;
}

std::size_t ResourceStore::size() {
  activity_.read.push_back(population);
  return entries_.size();
}

void ResourceStore::drop(Entries::iterator entry) {
  const std::uint64_t id = entry->first;
  insist([&] { activity_.written.insert(activity_.written.end(), {id, population}); });
  entries_.erase(entry);
  inner_.forget({kind_id_, id});
  ++counters_.dropped;
}

void ResourceStore::sweep(std::span<const Token> tokens, std::uint64_t snapshot) {
  std::uint64_t drops = 0;
  for (const Token& token : tokens) {
    const auto found = token.kind == kind_id_ ? entries_.find(token.id) : entries_.end();
    if (found == entries_.end() || found->second.handed_out_at >= snapshot) continue;
    drop(found);
    ++drops;
  }
  counters_.last_sweep_drops = drops;
}

}  // namespace troupe::detail
