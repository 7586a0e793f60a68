#include "core/roots.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace troupe::detail {
namespace {

RootChange settled(vm::TokenBalance& balance) {
  RootChange change;
  balance.settle([&](Token token, std::int64_t times) {
    (times > 0 ? change.gained : change.lost).push_back({token, static_cast<std::uint64_t>(std::abs(times))});
  });
  return change;
}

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
  return HandleAccess::make(token, std::make_shared<Hold>(shared_from_this(), token));
}

Hold::Hold(std::shared_ptr<RootSink> sink, Token token, std::optional<Token> holder)
    : sink_(std::move(sink)), token_(token), holder_(holder) {
  if (!holder_) become_root();
}

Hold::~Hold() {
  if (is_root_) sink_->report({.lost = {RootChange::Holds{token_}}}, false);
}

void Hold::become_root() {
  if (!std::exchange(is_root_, true)) sink_->report({.gained = {RootChange::Holds{token_}}}, false);
}

std::shared_ptr<Hold> Hold::of(const Handle& handle) {
  return std::const_pointer_cast<Hold>(std::static_pointer_cast<const Hold>(handle.hold_));
}

void Hold::make_inner(const Handle& handle, std::shared_ptr<Hold> link) {
  handle.hold_ = std::move(link);
  handle.inner_ = true;
}

}  // namespace troupe::detail
