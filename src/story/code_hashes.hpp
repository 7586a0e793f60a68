#pragma once

#include <cstdint>
#include <vector>

#include "story/program.hpp"

namespace troupe::story {

/// Hashes of a story's compiled form, which tell whether an edit changed some piece of code. They follow from the tree
/// alone, so they do not depend on how it is lowered.
class CodeHashes {
public:
  explicit CodeHashes(const Program& program);

  /// Stories that share it have the same tree, lists, labels and former names.
  [[nodiscard]] std::uint64_t story() const { return story_; }

  // Code that calls a function changes whenever any function does.
  [[nodiscard]] std::uint64_t scope(ContainerId id) const;
  /// Of the nodes of one container from `first`, short of the index `last`, with all that they hold.
  [[nodiscard]] std::uint64_t nodes(Spot first, std::uint32_t last) const;

private:
  struct Code {
    void add(const Code& more);

    std::uint64_t hash = 0;
    bool calls = false;
  };

  void add(const Node& node, Code& code) const;
  [[nodiscard]] std::uint64_t hash_once(std::string_view text) const;
  [[nodiscard]] std::uint64_t whole(const Code& code) const;

  const Layout& layout_;
  std::vector<Code> containers_;  // Each with all that it holds, but for knots and stitches.
  mutable boost::unordered_flat_map<const char*, std::uint64_t> long_texts_;
  std::uint64_t functions_ = 0;
  std::uint64_t story_ = 0;
};

}  // namespace troupe::story
