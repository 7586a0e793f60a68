#include "core/resource_store.hpp"

#include <algorithm>
#include <unistd.h>

namespace troupe::detail {

KindRetention RetentionCounters::read() const {
  const std::uint64_t gone = dropped;  // First, so that a mint and a drop in between cannot make `live` negative.
  const std::uint64_t made = minted;
  return {.live = made - gone, .last_sweep_drops = last_sweep_drops, .minted = made, .dropped = gone};
}

HandleRetentionMetrics read_retention(const HandleKinds& kinds, const std::deque<RetentionCounters>& counters) {
  HandleRetentionMetrics metrics;
  for (std::size_t index = 0; index < kinds.size(); ++index)
    metrics.emplace(KindsAccess::at(kinds, index).name, counters[index].read());
  return metrics;
}

std::uint64_t token_base(std::uint64_t entropy) {
  return 1 + entropy % ((std::uint64_t{1} << 53) - (std::uint64_t{1} << 48));
}

std::uint64_t fresh_entropy() {
  // `std::random_device` prefers the processor's seed instruction, which can take tens of microseconds.
  std::uint64_t entropy = 0;
  if (getentropy(&entropy, sizeof entropy) != 0) throw Error(ErrorCode::Io, "the system gives no random numbers");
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
    : kind_(kind), kind_id_(kind_id(kind.name)), roots_(std::move(roots)), counters_(counters), next_id_(first_id) {}

Handle ResourceStore::hand_out(std::uint64_t id, Entry& entry) {
  // The root is reported first. A snapshot that begins before the report arrives is then counted in the
  // stamp, or else sees the report before it sweeps.
  Handle handle = roots_->hold({kind_id_, id});
  entry.handed_out_at = roots_->snapshots();
  return handle;
}

Handle ResourceStore::mint(ErasedResource resource) {
  while (entries_.contains(next_id_)) ++next_id_;
  activity_.written.push_back(next_id_);
  return restore(next_id_++, std::move(resource));
}

std::optional<Handle> ResourceStore::hold(std::uint64_t id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? std::nullopt : std::optional(hand_out(id, found->second));
}

std::vector<std::pair<Token, const void*>> ResourceStore::by_age(const std::vector<Token>* only) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ages;
  if (only == nullptr) {
    for (const auto& [id, entry] : entries_) ages.emplace_back(entry.order, id);
  } else {
    for (const Token& token : *only) {
      if (token.kind == kind_id_ && entries_.contains(token.id))
        ages.emplace_back(entries_.at(token.id).order, token.id);
    }
  }
  std::ranges::sort(ages);
  std::vector<std::pair<Token, const void*>> resources;
  resources.reserve(ages.size());
  for (const auto& [order, id] : ages) resources.emplace_back(Token{kind_id_, id}, entries_.at(id).resource.get());
  return resources;
}

Handle ResourceStore::restore(std::uint64_t id, ErasedResource resource) {
  activity_.written.push_back(population);
  return hand_out(id, entries_.try_emplace(id, Entry{std::move(resource), 0, counters_.minted++}).first->second);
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
  return found->second.resource.get();
}

std::optional<ErasedResource> ResourceStore::remove(const Handle& handle) {
  if (get(handle, Access::Write, false) == nullptr) return std::nullopt;
  const auto found = entries_.find(handle.id());
  ErasedResource resource = std::move(found->second.resource);
  entries_.erase(found);
  activity_.written.push_back(population);
  ++counters_.dropped;
  return resource;
}

std::optional<Handle> ResourceStore::find(const std::function<bool(const void*)>& matches) {
  activity_.scanned = true;
  std::pair<const std::uint64_t, Entry>* oldest = nullptr;
  for (auto& entry : entries_) {
    if ((oldest == nullptr || entry.second.order < oldest->second.order) && matches(entry.second.resource.get()))
      oldest = &entry;
  }
  if (oldest == nullptr) return std::nullopt;
  return hand_out(oldest->first, oldest->second);
}

std::size_t ResourceStore::size() {
  activity_.read.push_back(population);
  return entries_.size();
}

void ResourceStore::sweep(std::span<const Token> tokens, std::uint64_t snapshot) {
  std::uint64_t drops = 0;
  for (const Token& token : tokens) {
    const auto found = token.kind == kind_id_ ? entries_.find(token.id) : entries_.end();
    if (found == entries_.end() || found->second.handed_out_at >= snapshot) continue;
    entries_.erase(found);
    activity_.written.push_back(token.id);
    ++drops;
  }
  if (drops > 0) activity_.written.push_back(population);
  counters_.dropped += drops;
  counters_.last_sweep_drops = drops;
}

}  // namespace troupe::detail
