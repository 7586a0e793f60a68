#pragma once

// A save of ink's names each choice by its number, which an edit shifts. It holds the text of those on offer too.

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "save/identities.hpp"

namespace troupe::save {

struct InkChoice {
  std::string_view path;  ///< Of its body.
  std::string_view text;
};

/// Finds the choices that saves of ink's have on offer, and what that shows about the numbers of those around them.
class InkChoices {
public:
  explicit InkChoices(const Identities& identities) : identities_(identities) {}

  /// The body of each choice of one offer, or `none`.
  std::vector<ContainerId> find(std::span<const InkChoice> offer);
  /// The container that a path of the save means, or `none` if it is gone or cannot be told.
  [[nodiscard]] ContainerId container(std::string_view path) const;

  /// Some choice was not where the save said.
  [[nodiscard]] bool edited() const { return edited_; }

private:
  [[nodiscard]] ContainerId by_number(std::string_view path) const;
  [[nodiscard]] ContainerId by_text(const InkChoice& choice, ContainerId after) const;
  /// How many characters of a text a choice spells out, if it could have offered that text.
  [[nodiscard]] std::optional<std::size_t> fit(ContainerId body, std::string_view text) const;

  const Identities& identities_;
  bool edited_ = false;
  /// For each list in which choices have moved, by its path up to their numbers: where each saved number is now.
  std::map<std::string, std::map<std::uint32_t, ContainerId>, std::less<>> moved_;
};

}  // namespace troupe::save
