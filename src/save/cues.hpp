#pragma once

// The cues that had not reached the host when a save was made. Their arguments are the host's values, which belong to
// no story, so an edit cannot lose one.

#include <functional>
#include <span>
#include <vector>

#include <boost/json/value.hpp>

#include <troupe/saved_cue.hpp>

#include "save/field.hpp"
#include "save/writer.hpp"

namespace troupe::save {

boost::json::value write_cue(const SavedCue& cue);
/// `save` is the top of the save. Throws `BadSave`.
SavedCue read_cue(const Field& saved, const Field& save);

/// Adds them, and their tokens, to the save of a world or a flow.
void add_cues(Piece& piece, std::span<const SavedCue> cues);
/// The reverse. It adds their tokens to `tokens`.
std::vector<SavedCue> read_cues(const Field& save, std::vector<vm::Token>& tokens);

/// The value with `replace` applied to each handle in it, however nested.
Value with_handles(const Value& value, const std::function<Handle(const Handle&)>& replace);

}  // namespace troupe::save
