#pragma once

// State that a story has no place for is carried along in later saves, so that a rollback, or a run without a DLC,
// destroys nothing. Each load tries it against the story again.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/error.hpp>
#include <troupe/value.hpp>

#include "save/places.hpp"
#include "vm/state.hpp"

namespace troupe::save {

/// What one world or flow carries, ready to be written.
struct Carried final : vm::Carried {
  struct Text {
    std::string json;  ///< The `carried` member, or nothing.
    /// What its ids mean. All that one load carries shares them.
    std::vector<std::shared_ptr<const Tables>> tables;
  };

  Text with_place;
  Text without_place;
};

struct CarriedVariable {
  Value whole;
  /// If the story has the variable and cannot hold all of the value: what it was left holding.
  std::optional<Value> stand_in = {};
  std::optional<DefinitionId> id = {};
};

/// Gathers what one world or flow is to carry.
class Carrier {
public:
  void add_variable(std::string_view name, CarriedVariable&& variable);
  /// `entry` is one of `visits` or of `turns`.
  void add_count(Places& places, bool turns, const Field& entry);
  /// `header` is the save's `flow`. A flow that is `stranded` has no other place.
  void add_place(Places& places, const Field& header, const std::optional<Field>& suspended, bool stranded);

  /// Null if there is nothing to carry. `turn` is a flow's, once it has loaded.
  [[nodiscard]] std::shared_ptr<const Carried> finish(std::uint64_t turn = 0) const;

private:
  struct Counts {
    std::vector<std::shared_ptr<const Tables>> tables;
    std::map<std::string, boost::json::value> visits;  // By id.
    std::map<std::string, boost::json::value> turns;
  };

  std::map<std::string, CarriedVariable> variables_;
  std::map<std::string, Counts> counts_;  // By the digest of their story.
  std::optional<boost::json::object> place_;
  std::shared_ptr<const Tables> place_tables_;
};

/// Tries something that is carried, and gives the message if it is damaged. An earlier load passed it on unread, so
/// refusing the save now would cost all the play since.
std::optional<std::string> damage_in(const auto& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::BadSave) throw;
    return error.what();
  }
}

/// The `earlier` member of a save that carries these, with its comma; or nothing.
std::string write_earlier(std::vector<std::shared_ptr<const Tables>> tables);

}  // namespace troupe::save
