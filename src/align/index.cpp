#include "align/index.hpp"

#include <algorithm>

#include "story/lookup.hpp"

namespace troupe::align {

Index::Index(const Outline& outline) : outline(outline) {
  by_words_.reserve(outline.elements().size());
  for (const Element& element : outline.elements()) {
    by_words_.emplace_back(element.twin_key(), element.id);
    if (element.line_id != 0) by_line_id_.emplace(element.line_id, element.id);
    if (element.is(Element::Kind::Scope) || !element.name.empty()) by_path_.emplace(outline.path(element), element.id);
    if (element.has(Element::UniqueLabel)) by_label_.emplace(element.name, element.id);
  }
  std::ranges::sort(by_words_);
  for (std::uint32_t at = 0; at < by_words_.size(); ++at)
    ++runs_.try_emplace(by_words_[at].first, at, 0).first->second.second;
}

const Element* Index::named(const std::string& path) const { return outline.find(story::index_in(by_path_, path)); }

const Element* Index::with_line_id(std::uint32_t line_id) const {
  return outline.find(story::index_in(by_line_id_, line_id));
}

const Element* Index::with_unique_label(std::string_view label) const {
  return outline.find(story::index_in(by_label_, label));
}

std::span<const Index::Entry> Index::twins_of(const Element& other, const Element* scope) const {
  const auto run = runs_.find(other.twin_key());
  if (run == runs_.end()) return {};
  const std::span all = std::span(by_words_).subspan(run->second.first, run->second.second);
  if (scope == nullptr) return all;
  return {std::ranges::lower_bound(all, scope->id, {}, &Entry::second),
          std::ranges::lower_bound(all, scope->end, {}, &Entry::second)};
}

}  // namespace troupe::align
