#pragma once

// The places of a story as format 1 sees them: by what each says, and by what stands around it.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "story/hash.hpp"
#include "story/program.hpp"

namespace troupe::save::version1 {

using story::Address;
using story::ContainerId;
using story::hash_bytes;
using story::mix;
using story::none;

/// The containers come first, under their own ids.
using PlaceId = std::uint32_t;

/// The letters are written in saves.
enum class PlaceKind : char {
  Named = 'n',  ///< A knot, stitch, function or label.
  Choice = 'c',
  Gather = 'g',
  Sequence = 's',
  Block = 'b',  ///< Any other container.
  Line = 'l',   ///< The end of a line.
  Print = 'p',  ///< A printed value, which may hold a newline.
  Call = 'f',
  Tunnel = 't',
  External = 'x',
  Thread = 'h',
  SharedText = 'r',  ///< The way back from the text that a choice shows both before and after the pick.
};

/// A stretch of story. The names in it are kept apart, so that it can be hashed again under former ones.
struct Content {
  void add(std::uint64_t token);
  void add(const Content& more);
  /// It says enough to be known by.
  [[nodiscard]] bool solid() const { return has_text || !names.empty(); }

  std::uint64_t shape = 0;                                 ///< All but the names; 0 while it is empty.
  boost::container::small_vector<std::uint32_t, 2> names;  ///< In `Survey::names`.
  bool has_text = false;
};

/// What tells apart two places that say the same.
struct Surroundings {
  std::uint32_t parent = 0;     ///< The first words of the choice, gather or label that holds it.
  std::uint32_t before = 0;     ///< The last text before it, and a choice's condition.
  std::uint32_t in_parent = 0;  ///< All that the parent holds, and its place among that.
  std::uint32_t in_scope = 0;   ///< The same for the knot or stitch.
};

/// | `kind`              | `text`              | `body`                                   |
/// |---------------------|---------------------|------------------------------------------|
/// | `Choice`            | what is offered     | what follows, short of any inner choices |
/// | `Sequence`          | its first item      | the other items                          |
/// | `Gather`, `Block`   | its first statement | the other statements                     |
/// | `Line`              | the line            | the next statement                       |
/// | other instructions  | the statement       | the expression, or else the divert       |
struct Place {
  PlaceKind kind = PlaceKind::Block;
  ContainerId scope = 0;      ///< Its knot or stitch.
  ContainerId container = 0;  ///< Itself, or the one that the instruction is in.
  ContainerId parent = 0;
  Address address = none;  ///< For an instruction.
  std::uint32_t text = 0;  ///< In `Survey::contents`, whose first is empty.
  std::uint32_t body = 0;
  std::uint32_t nth = 0;    ///< Among the instructions of its kind in one statement.
  std::uint32_t order = 0;  ///< In the order of the source.
  Surroundings around;
};

struct Survey {
  explicit Survey(const story::Program& program);

  std::vector<Place> places;
  std::vector<Content> contents;
  story::Names names;
  std::vector<std::string> paths;  ///< For each container that is `Named`, its dotted name.
};

}  // namespace troupe::save::version1
