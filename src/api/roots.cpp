#include "api/roots.hpp"

#include <algorithm>
#include <iterator>

namespace troupe::detail {
namespace {

RootChange difference(const std::vector<Token>& before, const std::vector<Token>& after) {
  RootChange change;
  std::set_difference(after.begin(), after.end(), before.begin(), before.end(), std::back_inserter(change.gained));
  std::set_difference(before.begin(), before.end(), after.begin(), after.end(), std::back_inserter(change.lost));
  return change;
}

class HostRoot {
public:
  HostRoot(std::shared_ptr<RootSink> sink, Token token) : sink_(std::move(sink)), token_(token) {
    sink_->report({.gained = {token_}}, false);
  }
  HostRoot(const HostRoot&) = delete;
  HostRoot& operator=(const HostRoot&) = delete;
  ~HostRoot() { sink_->report({.lost = {token_}}, false); }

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
  std::vector<Token> before;
  std::vector<Token> after;
  for (const vm::Change& change : changes) {
    add_tokens(change.before, before);
    add_tokens(change.after, after);
  }
  std::ranges::sort(before);
  std::ranges::sort(after);
  return difference(before, after);
}

RootChange RootChange::update(std::vector<Token>& held, std::vector<Token>& now) {
  if (now == held) return {};
  std::ranges::sort(now);
  now.erase(std::unique(now.begin(), now.end()), now.end());
  RootChange change = difference(held, now);
  if (!change.empty()) held = now;
  return change;
}

Handle RootSink::hold(Token token) {
  return HandleAccess::make(token, std::make_shared<HostRoot>(shared_from_this(), token));
}

void Ledger::apply(const RootChange& change) {
  for (const Token& token : change.gained) {
    if (++owners_[token] > 1) continue;
    unheld_.erase(token);
    candidates_.erase(token);
  }
  for (const Token& token : change.lost) {
    const auto entry = owners_.find(token);
    if (--entry->second > 0) continue;
    owners_.erase(entry);
    unheld_.insert(token);
  }
}

void Ledger::begin_snapshot() { candidates_ = std::exchange(unheld_, {}); }

std::vector<Token> Ledger::end_snapshot() {
  std::vector<Token> unreachable(candidates_.begin(), candidates_.end());
  candidates_ = {};
  std::ranges::sort(unreachable);
  return unreachable;
}

}  // namespace troupe::detail
