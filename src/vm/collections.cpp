#include "vm/collections.hpp"

#include <algorithm>

#include "vm/sizes.hpp"

namespace troupe::vm {

/// A weight-balanced tree.
struct Entries::Node {
  Node(const Entries& before, Entry here, const Entries& after)
      : left(before),
        right(after),
        entry(std::move(here)),
        weight(left.weight() + right.weight() + 1),
        text_size(left.text_size() + right.text_size() + vm::text_size(entry.key) + vm::text_size(entry.value)),
        size(left.size() + right.size() + 1),
        depth(std::max(left.depth(), right.depth())),
        holds_tokens(vm::holds_tokens(entry.value) || left.holds_tokens() || right.holds_tokens()) {
    heap_balance += heap_bytes();
    if (!entry.value.is_collection()) return;
    const Entries& nested = entry.value.object<Collection>().entries;
    weight += nested.weight();
    depth = std::max<std::uint32_t>(depth, nested.depth() + 1);
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { heap_balance -= heap_bytes(); }

  /// With the counts of its `shared_ptr`.
  static constexpr std::int64_t heap_bytes() { return allocated_size(sizeof(Node) + 16); }

  Entries left;
  Entries right;
  Entry entry;
  std::uint64_t weight;
  std::uint64_t text_size;
  std::uint32_t size;
  std::uint32_t depth : 31;
  bool holds_tokens : 1;
};

namespace {

std::strong_ordering compare_keys(const Value& left, const Value& right) {
  if (left.is_string() != right.is_string()) return left.is_string() <=> right.is_string();
  return left.is_string() ? left.text() <=> right.text() : left.as_int() <=> right.as_int();
}

}  // namespace

Entries::Entries(const Entries& left, Entry entry, const Entries& right)
    : root_(std::make_shared<Node>(left, std::move(entry), right)) {}

Entries::Entries(std::span<Entry> in_order) {
  if (in_order.empty()) return;
  const std::size_t middle = in_order.size() / 2;
  *this = {Entries(in_order.first(middle)), std::move(in_order[middle]), Entries(in_order.subspan(middle + 1))};
}

// Adams's rotations, with the ratios 3 and 2 that Hirai and Yamamoto proved to keep the balance.
Entries Entries::balanced(const Entries& left, const Entry& entry, const Entries& right) {
  const auto outweighs = [](const Entries& one, std::uint64_t times, const Entries& other) {
    return one.size() + 1 > times * (other.size() + 1);
  };
  const auto turns_once = [](const Entries& inner, const Entries& outer) {
    return inner.size() + 1 < 2 * (outer.size() + 1);
  };
  if (outweighs(right, 3, left)) {
    const Node& heavy = *right.root_;
    if (turns_once(heavy.left, heavy.right)) return {{left, entry, heavy.left}, heavy.entry, heavy.right};
    const Node& inner = *heavy.left.root_;
    return {{left, entry, inner.left}, inner.entry, {inner.right, heavy.entry, heavy.right}};
  }
  if (outweighs(left, 3, right)) {
    const Node& heavy = *left.root_;
    if (turns_once(heavy.right, heavy.left)) return {heavy.left, heavy.entry, {heavy.right, entry, right}};
    const Node& inner = *heavy.right.root_;
    return {{heavy.left, heavy.entry, inner.left}, inner.entry, {inner.right, entry, right}};
  }
  return {left, entry, right};
}

std::uint32_t Entries::size() const { return root_ ? root_->size : 0; }
std::uint64_t Entries::weight() const { return root_ ? root_->weight : 0; }
std::uint64_t Entries::text_size() const { return root_ ? root_->text_size : 0; }
std::uint32_t Entries::depth() const { return root_ ? root_->depth : 0; }
bool Entries::holds_tokens() const { return root_ && root_->holds_tokens; }

const Entries::Entry& Entries::operator[](std::uint32_t index) const {
  const std::uint32_t here = root_->left.size();
  if (index == here) return root_->entry;
  return index < here ? root_->left[index] : root_->right[index - here - 1];
}

std::pair<std::uint32_t, bool> Entries::locate(const Value& key) const {
  std::uint32_t before = 0;
  for (const Node* node = root_.get(); node != nullptr;) {
    const auto order = compare_keys(key, node->entry.key);
    if (order == 0) return {before + node->left.size(), true};
    if (order > 0) before += node->left.size() + 1;
    node = (order > 0 ? node->right : node->left).root_.get();
  }
  return {before, false};
}

void Entries::for_each(const std::function<void(const Entry&)>& visit) const {
  if (!root_) return;
  root_->left.for_each(visit);
  visit(root_->entry);
  root_->right.for_each(visit);
}

void Entries::add_tokens(std::vector<Token>& tokens) const {
  if (!holds_tokens()) return;
  root_->left.add_tokens(tokens);
  vm::add_tokens(root_->entry.value, tokens);
  root_->right.add_tokens(tokens);
}

Entries Entries::inserted(std::uint32_t index, const Entry& entry) const {
  if (!root_) return {{}, entry, {}};
  const Node& node = *root_;
  const std::uint32_t here = node.left.size();
  if (index <= here) return balanced(node.left.inserted(index, entry), node.entry, node.right);
  return balanced(node.left, node.entry, node.right.inserted(index - here - 1, entry));
}

Entries Entries::replaced(std::uint32_t index, const Entry& entry) const {
  const Node& node = *root_;
  const std::uint32_t here = node.left.size();
  if (index == here) return {node.left, entry, node.right};
  if (index < here) return {node.left.replaced(index, entry), node.entry, node.right};
  return {node.left, node.entry, node.right.replaced(index - here - 1, entry)};
}

Entries Entries::erased(std::uint32_t index) const {
  const Node& node = *root_;
  const std::uint32_t here = node.left.size();
  if (index < here) return balanced(node.left.erased(index), node.entry, node.right);
  if (index > here) return balanced(node.left, node.entry, node.right.erased(index - here - 1));
  return node.right.size() == 0 ? node.left : balanced(node.left, node.right[0], node.right.erased(0));
}

bool Entries::equals(const Entries& other, const Equal& equal) const {
  if (root_ == other.root_) return true;
  if (size() != other.size()) return false;
  const auto alike = [&](const Entry& mine, const Entry& theirs) {
    return same(mine.key, theirs.key) && equal(mine.value, theirs.value);
  };
  if (root_->left.size() == other.root_->left.size()) {
    return root_->left.equals(other.root_->left, equal) && alike(root_->entry, other.root_->entry) &&
           root_->right.equals(other.root_->right, equal);
  }
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (!alike((*this)[index], other[index])) return false;
  }
  return true;
}

void Census::add(const Value& value) {
  ++values_;
  if (!value.owns_object()) return;
  const auto& object = value.object<Object>();
  if (object.references.load(std::memory_order_relaxed) > 1 && !shared_.insert(&object).second) return;
  bytes_ += object.heap_bytes();
  if (!value.is_collection()) return;
  add(value.object<Collection>().head);
  add(value.object<Collection>().entries);
}

void Census::add(const Entries& entries) {
  const Entries::Node* node = entries.root_.get();
  if (node == nullptr || (entries.root_.use_count() > 1 && !shared_.insert(node).second)) return;
  bytes_ += Entries::Node::heap_bytes();
  add(node->left);
  add(node->entry.key);
  add(node->entry.value);
  add(node->right);
}

void TokenBalance::add(const Value& value, std::int64_t times) {
  if (value.is(Type::Handle)) tokens_.emplace_back(value.token(), times);
  if (value.is_collection()) add(value.object<Collection>().entries, times);
}

void TokenBalance::add(const Entries& entries, std::int64_t times) {
  if (entries.holds_tokens()) unopened_[{entries.weight(), entries.root_.get()}] += times;
}

void TokenBalance::settle(const std::function<void(Token, std::int64_t)>& visit) {
  while (!unopened_.empty()) {
    const auto heaviest = unopened_.extract(unopened_.begin());
    const Entries::Node& node = *heaviest.key().second;
    if (heaviest.mapped() == 0) continue;
    add(node.left, heaviest.mapped());
    add(node.entry.value, heaviest.mapped());
    add(node.right, heaviest.mapped());
  }
  std::ranges::sort(tokens_);
  for (auto next = tokens_.begin(); next != tokens_.end();) {
    const Token token = next->first;
    std::int64_t times = 0;
    for (; next != tokens_.end() && next->first == token; ++next) times += next->second;
    if (times != 0) visit(token, times);
  }
}

}  // namespace troupe::vm
