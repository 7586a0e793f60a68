#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/registry.hpp>

#include "core/inner_handles.hpp"
#include "core/roots.hpp"

namespace troupe::detail {

/// One kind's figures, which its registry writes and any thread reads.
struct RetentionCounters {
  [[nodiscard]] KindRetention read() const;

  std::atomic<std::uint64_t> minted{0};
  std::atomic<std::uint64_t> dropped{0};
  std::atomic<std::uint64_t> last_sweep_drops{0};
};

HandleRetentionMetrics read_retention(const HandleKinds& kinds, std::span<const RetentionCounters> counters);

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

  struct Aged {
    std::uint64_t age;  ///< The oldest has the lowest.
    Token token;
    const void* resource;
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
  [[nodiscard]] std::vector<Aged> by_age(const std::vector<Token>* only) const;
  /// Hands out a token again, if it is alive.
  std::optional<Handle> hold(std::uint64_t id);
  /// Puts a resource under an id that is not in use, such as the one that it was saved with.
  /// If it throws, the caller still has the resource.
  Handle restore(std::uint64_t id, ErasedResource& resource);
  void mint_from(std::uint64_t first_id) { next_id_ = first_id; }

  [[nodiscard]] bool contains(std::uint64_t id) const { return entries_.contains(id); }
  [[nodiscard]] const ErasedKind& kind() const { return kind_; }
  [[nodiscard]] KindId kind_id() const { return kind_id_; }
  [[nodiscard]] Activity& activity() { return activity_; }
  /// Clears the activity, and tells the collector what the resources that were open to change now hold.
  void end_activity();
  [[nodiscard]] RootSink& roots() const { return *roots_; }

private:
  struct Entry {
    ErasedResource resource{nullptr, nullptr};
    std::uint64_t handed_out_at = 0;  // `RootSink::snapshots` then.
    std::uint64_t order = 0;          // Among the entries, by age.
    bool hidden = false;              // A sweep of it is on its way, and of what it holds.
  };
  using Entries = boost::unordered_flat_map<std::uint64_t, Entry>;

  /// Gives nothing, and hides the entry, if it is too late to keep what its resource holds.
  std::optional<Handle> hand_out_again(std::uint64_t id, Entry& entry);
  void open_to_change(std::uint64_t id);
  void drop(Entries::iterator entry);

  const ErasedKind& kind_;
  KindId kind_id_;
  std::shared_ptr<RootSink> roots_;
  RetentionCounters& counters_;
  std::uint64_t next_id_;
  InnerHandles inner_;
  Entries entries_;
  Activity activity_;
  std::vector<std::uint64_t> changed_;  // In this activity, if the kind shows its resources' handles.
};

using Stores = std::span<ResourceStore* const>;

}  // namespace troupe::detail
