#include "story/outline.hpp"

#include <algorithm>

namespace troupe::story {

Outline::Outline(std::vector<Element> elements) : elements_(std::move(elements)) {
  for (Element& element : elements_) {
    element.scope = element.parent == none ? element.id : (*this)[element.parent].scope;
    const Element* next = element.has(Element::InLine) ? nullptr : next_sibling(element);
    if (next != nullptr) elements_[static_cast<std::size_t>(next - elements_.data())].previous = element.id;
  }
}

const Element* Outline::find(ElementId id) const {
  if (id < elements_.size() && elements_[id].id == id) return &elements_[id];
  if (id == none) return nullptr;
  const auto found = std::ranges::lower_bound(elements_, id, {}, &Element::id);
  return found != elements_.end() && found->id == id ? &*found : nullptr;
}

const Element* Outline::first_child(const Element& parent) const {
  const Element* child = find(parent.id + 1);
  while (child != nullptr && child->has(Element::InLine)) child = find(child->end);
  return child != nullptr && child->parent == parent.id ? child : nullptr;
}

const Element* Outline::next_sibling(const Element& element) const {
  const Element* next = find(element.end);
  return next != nullptr && next->parent == element.parent ? next : nullptr;
}

std::string Outline::path(const Element& element) const {
  const std::string& scope = (*this)[element.scope].name;
  return element.is(Element::Kind::Scope) || scope.empty() ? element.name : scope + '.' + element.name;
}

}  // namespace troupe::story
