#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/registry.hpp>

#include "core/roots.hpp"

namespace troupe::detail {

/// One kind's figures, which its registry writes and any thread reads.
struct RetentionCounters {
  [[nodiscard]] KindRetention read() const;

  std::atomic<std::uint64_t> minted{0};
  std::atomic<std::uint64_t> dropped{0};
  std::atomic<std::uint64_t> last_sweep_drops{0};
};

HandleRetentionMetrics read_retention(const HandleKinds& kinds, const std::deque<RetentionCounters>& counters);

/// A random place to count token ids from, far enough below 2^53 for any run.
std::uint64_t token_base(std::uint64_t entropy);
/// From the operating system.
std::uint64_t fresh_entropy();

/// One kind's live resources in one world. Only its registry actor, or its direct world, touches it.
class ResourceStore final : public Resources {
public:
  /// Stands for the set of live resources, among the ids that a call read or wrote.
  static constexpr std::uint64_t population = UINT64_MAX;

  /// What the calls since it was last cleared did.
  struct Activity {
    void clear();

    std::vector<std::uint64_t> read;
    std::vector<std::uint64_t> written;
    std::vector<Token> dead;  ///< Misses that are to raise an event.
    bool scanned = false;     ///< It looked at every resource.
  };

  ResourceStore(const ErasedKind& kind, std::shared_ptr<RootSink> roots, RetentionCounters& counters,
                std::uint64_t first_id);

  Handle mint(ErasedResource resource) override;
  void* get(const Handle& handle, Access access, bool report_dead) override;
  std::optional<ErasedResource> remove(const Handle& handle) override;
  std::optional<Handle> find(const std::function<bool(const void*)>& matches) override;
  std::size_t size() override;

  /// Drops the resources of the `snapshot`th snapshot's tokens, except any handed out since it began.
  void sweep(std::span<const Token> tokens, std::uint64_t snapshot);

  /// The live resources among some tokens, or all of them, oldest first.
  [[nodiscard]] std::vector<std::pair<Token, const void*>> by_age(const std::vector<Token>* only) const;
  /// Hands out a token again, if it is alive.
  std::optional<Handle> hold(std::uint64_t id);
  /// Puts a resource under an id that is not in use, such as the one that it was saved with.
  Handle restore(std::uint64_t id, ErasedResource resource);
  void mint_from(std::uint64_t first_id) { next_id_ = first_id; }

  [[nodiscard]] bool contains(std::uint64_t id) const { return entries_.contains(id); }
  [[nodiscard]] const ErasedKind& kind() const { return kind_; }
  [[nodiscard]] Activity& activity() { return activity_; }
  void end_activity() { activity_.clear(); }

private:
  struct Entry {
    ErasedResource resource;
    std::uint64_t handed_out_at;  // `RootSink::snapshots` then.
    std::uint64_t order;          // Among the entries, by age.
  };

  Handle hand_out(std::uint64_t id, Entry& entry);

  const ErasedKind& kind_;
  KindId kind_id_;
  std::shared_ptr<RootSink> roots_;
  RetentionCounters& counters_;
  std::uint64_t next_id_;
  boost::unordered_flat_map<std::uint64_t, Entry> entries_;
  Activity activity_;
};

using Stores = std::span<ResourceStore* const>;

}  // namespace troupe::detail
