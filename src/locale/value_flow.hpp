#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/program.hpp"

namespace troupe::locale {

using story::none;

/// Where a value can be: a variable, a function's result, a string in the source, or the items of a `LIST`.
using Holder = std::uint32_t;

struct Expression {
  Holder holder = none;
  std::string ink;           ///< Much as the writer spelt it.
  std::string name;          ///< Of the variable, function or knot that it chiefly reads.
  bool is_variable = false;  ///< It is that variable and nothing more.
  bool is_reference = false;
  bool calls = false;
};

/// Which of a story's strings and lists can reach the reader, whatever the order that things run in.
class ValueFlow {
public:
  explicit ValueFlow(const story::Program& program);

  /// What an output prints, or what an expression leaves at its end. Null for any other spot.
  [[nodiscard]] const Expression* expression_at(story::Spot spot) const;
  /// The string that begins at a spot.
  [[nodiscard]] Holder string_at(story::Spot spot) const;
  [[nodiscard]] static Holder items_of(story::ListId list) { return list; }
  /// The result of a function, which also stands for what it prints. `none` if nothing calls it.
  [[nodiscard]] Holder result_of(story::ContainerId function) const;
  [[nodiscard]] bool has_temporary(story::ContainerId scope, std::string_view name) const;

  /// The first text of each string in the source.
  [[nodiscard]] const std::set<std::string_view>& literals() const { return literals_; }

  [[nodiscard]] bool is_printed(Holder holder) const { return holder != none && printed_[holder]; }
  /// Whether a `+` can join it to something else.
  [[nodiscard]] bool is_joined(Holder holder) const { return joined_[holder]; }
  /// Two holders share a group if text from one can be in what the other prints.
  [[nodiscard]] Holder group_of(Holder holder) const { return holder == none ? none : groups_[holder]; }

private:
  class Builder;
  using Name = std::pair<story::ContainerId, std::string_view>;

  const story::Program& program_;
  boost::unordered_flat_map<std::uint32_t, Expression> expressions_;  // By spot number, as is the next.
  boost::unordered_flat_map<std::uint32_t, Holder> strings_;
  boost::unordered_flat_map<Name, Holder> named_;  // A global's scope is `none`, and a result has no name.
  std::set<std::string_view> literals_;
  std::vector<bool> printed_;
  std::vector<bool> joined_;
  std::vector<Holder> groups_;
};

}  // namespace troupe::locale
