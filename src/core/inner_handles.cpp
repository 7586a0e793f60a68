#include "core/inner_handles.hpp"

#include <algorithm>
#include <utility>

#include <troupe/detail/host_scope.hpp>

#include "core/insist.hpp"

namespace troupe {

void HandleVisitor::operator()(const Value& value) {
  const auto visit_each = [&](const auto& entries) {
    for (const auto& entry : entries) (*this)(entry.second);
  };
  if (const auto* handle = value.get_if<Handle>()) visit(*handle);
  if (const auto* array = value.get_if<Array>()) (*this)(*array);
  if (const auto* map = value.get_if<Map>()) visit_each(*map);
  if (const auto* record = value.get_if<Record>()) visit_each(record->fields);
  if (const auto* closure = value.get_if<Closure>()) (*this)(closure->arguments);
}

namespace detail {
namespace {

std::pair<Token, const Hold*> place_of(const std::shared_ptr<Hold>& hold) { return {hold->token(), hold.get()}; }

std::vector<Token> linked_tokens(Token holder, const std::vector<std::shared_ptr<Hold>>& holds) {
  std::vector<Token> tokens;
  for (const auto& hold : holds) {
    if (hold->token() != holder && (tokens.empty() || tokens.back() != hold->token())) tokens.push_back(hold->token());
  }
  return tokens;
}

/// For a hold that its resource no longer has. Whoever else has it has moved its handle out.
void root_if_kept(const std::shared_ptr<Hold>& hold) {
  if (hold.use_count() > 1) hold->become_root();
}

}  // namespace

/// Makes each handle that it is shown a link from one resource.
class InnerHandles::Adopter final : public HandleVisitor {
public:
  Adopter(const std::shared_ptr<RootSink>& roots, Token holder) : roots_(roots), holder_(holder) {}

  Holds found;

private:
  void visit(const Handle& handle) override {
    std::shared_ptr<Hold> hold = Hold::of(handle);
    if (hold && !hold->is_of(*roots_)) return;  // It keeps a resource of another world alive.
    if (!hold || !hold->is_link_from(holder_)) {
      replaced_.push_back(std::move(hold));
      hold = std::make_shared<Hold>(roots_, HandleAccess::token(handle), holder_);
      Hold::make_inner(handle, hold);
    }
    found.push_back(std::move(hold));
  }

  const std::shared_ptr<RootSink>& roots_;
  Token holder_;
  Holds replaced_;  // They stay roots until the links have been reported.
};

void InnerHandles::update(Token holder, const void* resource) {
  Adopter adopter(roots_, holder);
  bool whole = false;
  call_host([&] {
    insist([&] { kind_.handles(resource, adopter); });
    whole = true;
  });
  if (!whole) {
    // Nobody knows what it holds, so each of its handles is a root, as in a kind that says nothing.
    for (const auto& hold : adopter.found) hold->become_root();
    adopter.found.clear();
  }
  std::ranges::sort(adopter.found, {}, place_of);
  adopter.found.erase(std::ranges::unique(adopter.found).begin(), adopter.found.end());
  replace(holder, std::move(adopter.found));
}

void InnerHandles::release(Token holder) { replace(holder, {}); }

void InnerHandles::forget(Token holder) {
  const auto found = holds_.find(holder.id);
  if (found == holds_.end()) return;
  std::ranges::for_each(found->second, root_if_kept);
  holds_.erase(found);
}

void InnerHandles::replace(Token holder, Holds now) {
  if (now.empty() && !any_in(holder.id)) return;
  insist([&] { holds_.try_emplace(holder.id); });
  Holds& before = holds_.at(holder.id);
  if (before == now) return;
  RootChange change;
  insist([&] {
    std::vector<Token> held = linked_tokens(holder, now);
    if (held != linked_tokens(holder, before)) change.links.push_back({holder, std::move(held)});
  });
  for (const auto& hold : before) {
    if (!std::ranges::binary_search(now, place_of(hold), {}, place_of)) root_if_kept(hold);
  }
  if (!change.empty()) roots_->report(std::move(change), false);
  before = std::move(now);
  if (before.empty()) holds_.erase(holder.id);
}

}  // namespace detail
}  // namespace troupe
