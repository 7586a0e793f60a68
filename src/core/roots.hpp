#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "vm/convert.hpp"
#include "vm/state.hpp"

namespace troupe::detail {

using vm::Token;

/// What one holder of roots tells the collector: the host, a flow or the world. A registry tells it of links.
struct RootChange {
  struct Holds {
    Token token;
    std::uint64_t count = 1;
  };
  using Tokens = boost::container::small_vector<Holds, 1>;
  /// All that one resource holds from now on.
  struct Links {
    Token holder;
    std::vector<Token> held;  ///< Sorted and distinct, and without the holder.
  };

  /// What a commit did to the world's variables.
  static RootChange of(std::span<const vm::Change> changes);
  /// Replaces the values that a holder `held` tokens through with those in `now`, which it empties.
  static RootChange update(std::vector<vm::Value>& held, std::vector<vm::Value>& now);

  [[nodiscard]] bool empty() const { return gained.empty() && lost.empty() && links.empty(); }

  Tokens gained;
  Tokens lost;
  std::vector<Links> links;
};

/// Where root changes go. Each handle that it gives the host is one root until its last copy is destroyed.
class RootSink : public vm::Holder, public std::enable_shared_from_this<RootSink> {
public:
  RootSink() = default;
  RootSink(const RootSink&) = delete;
  RootSink& operator=(const RootSink&) = delete;
  virtual ~RootSink() = default;

  /// Any thread may call it, and it never throws. `collect` asks for a snapshot, which takes the change into account.
  virtual void report(RootChange&& change, bool collect) = 0;
  /// How many snapshots have begun.
  [[nodiscard]] virtual std::uint64_t snapshots() const = 0;
  /// For a resource that holds others and is handed out by a search, once that root has been reported: saves all that
  /// it leads to from the snapshot under way. Returns false if it is too late for that, so that it must stay hidden.
  /// `handed_out_at` is `snapshots()` when it was last handed out.
  virtual bool revive(Token /*token*/, std::uint64_t /*handed_out_at*/) { return true; }

  Handle hold(Token token) final;

  /// False until some token has had a holder. Till then no token is alive, so nobody need look for any.
  [[nodiscard]] bool ever_rooted() const { return ever_rooted_.load(std::memory_order_relaxed); }

protected:
  void note_root() {
    if (!ever_rooted()) ever_rooted_.store(true, std::memory_order_relaxed);
  }

private:
  std::atomic<bool> ever_rooted_{false};
};

/// What keeps a handle's token alive: a root, until the last copy of the handle is destroyed; or, for a handle inside a
/// resource, that resource's link to it.
class Hold {
public:
  /// A link, if it has a `holder`.
  Hold(std::shared_ptr<RootSink> sink, Token token, std::optional<Token> holder = {});
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold();

  /// Null for a handle that only names its token.
  static std::shared_ptr<Hold> of(const Handle& handle);
  /// Gives a handle inside a resource its link.
  static void make_inner(const Handle& handle, std::shared_ptr<Hold> link);

  [[nodiscard]] Token token() const { return token_; }
  [[nodiscard]] bool is_of(const RootSink& sink) const { return sink_.get() == &sink; }
  /// Only the holder's registry may ask this, or have a link `become_root`.
  [[nodiscard]] bool is_link_from(Token holder) const { return holder_ == holder && !is_root_; }
  void become_root();
  [[nodiscard]] std::shared_ptr<Hold> new_root() const { return std::make_shared<Hold>(sink_, token_); }

private:
  const std::shared_ptr<RootSink> sink_;
  const Token token_;
  const std::optional<Token> holder_;
  bool is_root_ = false;
};

}  // namespace troupe::detail
