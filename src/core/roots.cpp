#include "core/roots.hpp"

#include <algorithm>
#include <cstdlib>

namespace troupe::detail {
namespace {

RootChange settled(vm::TokenBalance& balance) {
  RootChange change;
  balance.settle([&](Token token, std::int64_t times) {
    (times > 0 ? change.gained : change.lost).push_back({token, static_cast<std::uint64_t>(std::abs(times))});
  });
  return change;
}

class HostRoot {
public:
  HostRoot(std::shared_ptr<RootSink> sink, Token token) : sink_(std::move(sink)), token_(token) {
    sink_->report({.gained = {RootChange::Holds{token_}}}, false);
  }
  HostRoot(const HostRoot&) = delete;
  HostRoot& operator=(const HostRoot&) = delete;
  ~HostRoot() { sink_->report({.lost = {RootChange::Holds{token_}}}, false); }

private:
  std::shared_ptr<RootSink> sink_;
  Token token_;
};

}  // namespace

RootChange RootChange::of(std::span<const vm::Change> changes) {
  const auto may_move_tokens = [](const vm::Change& change) {
    return change.before.may_hold_tokens() || change.after.may_hold_tokens();
  };
  if (std::ranges::none_of(changes, may_move_tokens)) return {};
  vm::TokenBalance balance;
  for (const vm::Change& change : changes) {
    balance.add(change.before, -1);
    balance.add(change.after, 1);
  }
  return settled(balance);
}

RootChange RootChange::update(std::vector<vm::Value>& held, std::vector<vm::Value>& now) {
  // A value that is passed down through many frames counts once.
  std::ranges::sort(now, {}, [](const vm::Value& value) { return std::pair(value.type(), value.token()); });
  now.erase(std::ranges::unique(now, &vm::Value::identical).begin(), now.end());
  RootChange change;
  if (!std::ranges::equal(held, now, &vm::Value::identical)) {
    vm::TokenBalance balance;
    for (const vm::Value& value : held) balance.add(value, -1);
    for (const vm::Value& value : now) balance.add(value, 1);
    change = settled(balance);
    held = std::vector(now);
  }
  now.clear();
  return change;
}

Handle RootSink::hold(Token token) {
  return HandleAccess::make(token, std::make_shared<HostRoot>(shared_from_this(), token));
}

void RootCounts::apply(const RootChange& change) {
  for (const auto& [token, count] : change.gained) {
    std::uint64_t& holders = counts_[token];
    holders += count;
    if (holders > count) continue;
    unheld_.erase(token);
    candidates_.erase(token);
  }
  for (const auto& [token, count] : change.lost) {
    const auto entry = counts_.find(token);
    entry->second -= count;
    if (entry->second > 0) continue;
    counts_.erase(entry);
    unheld_.insert(token);
  }
}

void RootCounts::begin_snapshot() { candidates_ = std::exchange(unheld_, {}); }

std::vector<Token> RootCounts::end_snapshot() {
  std::vector<Token> unreachable(candidates_.begin(), candidates_.end());
  candidates_ = {};
  std::ranges::sort(unreachable);
  return unreachable;
}

}  // namespace troupe::detail
