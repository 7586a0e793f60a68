#include "align/alignment.hpp"

namespace troupe::align {

const Element* Alignment::was(const Element* now) const {
  const auto found = now != nullptr ? to_old_.find(now->id) : to_old_.end();
  return found != to_old_.end() ? found->second : nullptr;
}

const Element* Alignment::home(const Element& old) const {
  // A stitch may have become a gather.
  const Element* heading = now(old_outline.find(old.scope));
  return heading != nullptr ? new_outline.find(heading->scope) : nullptr;
}

bool Alignment::at_home(const Element& old, const Element& now) const {
  const Element* scope = home(old);
  return scope != nullptr && scope->id == now.scope;
}

void Alignment::pair(const Element& old, const Element& now) {
  if (to_new_[place(old)] == nullptr && to_old_.emplace(now.id, &old).second) to_new_[place(old)] = &now;
}

}  // namespace troupe::align
