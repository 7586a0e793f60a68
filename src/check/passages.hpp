#pragma once

#include <span>
#include <vector>

#include <troupe/check.hpp>

#include "check/control_flow.hpp"
#include "story/source_map.hpp"
#include "vm/call_stack.hpp"

namespace troupe::checker {

/// A story's lines, choices and knots, and the instructions whose running reaches each. It leaves out troupe.ink, and
/// the fallbacks of externals that are bound.
class Passages {
public:
  explicit Passages(const ControlFlow& flow);

  [[nodiscard]] const std::vector<Passage>& all() const { return all_; }
  [[nodiscard]] bool any_at(Address address) const { return lines_[address] != none || knots_[address] != none; }
  /// The line or choice that an instruction reaches, or `none`.
  [[nodiscard]] std::uint32_t line_at(Address address) const { return lines_[address]; }

  /// Calls `visit` with each passage that an instruction reaches, and with those that hold it.
  void for_each_at(Address address, const auto& visit) const {
    for (std::uint32_t passage : {lines_[address], knots_[address]}) {
      for (; passage != none; passage = parents_[passage]) visit(passage);
    }
  }

  /// By passage, whether `holds` is true of an instruction that reaches it.
  [[nodiscard]] std::vector<bool> where(const auto& holds) const {
    std::vector<bool> found(all_.size());
    for (Address address = 0; address < lines_.size(); ++address) {
      if (any_at(address) && holds(address))
        for_each_at(address, [&](std::uint32_t passage) { found[passage] = true; });
    }
    return found;
  }

  [[nodiscard]] SourcePlace place_of(Address address) const;
  /// Such as "the choice 'Jump' in 'cliff' (story.ink:12)".
  [[nodiscard]] std::string describe_choice(std::uint32_t site) const;
  /// The address; or, for one in troupe.ink, the call that led there.
  [[nodiscard]] Address in_story(Address address, std::span<const vm::Frame> frames) const;

private:
  [[nodiscard]] bool is_left_out(std::string_view scope, const ControlFlow& flow) const;
  [[nodiscard]] SourcePlace place(story::SourceLine where, std::string knot) const;
  void find_instructions(std::span<const std::uint32_t> by_element);

  const story::Program& program_;
  story::SourceMap map_;
  std::vector<Passage> all_;
  std::vector<std::uint32_t> parents_;  // By passage: its stitch or knot.
  std::vector<std::uint32_t> lines_;    // By address.
  std::vector<std::uint32_t> knots_;    // By address.
};

}  // namespace troupe::checker
