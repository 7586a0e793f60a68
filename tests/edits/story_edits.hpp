#pragma once

#include <cstddef>

#include "prose.hpp"
#include "story_author.hpp"
#include "story_model.hpp"

namespace saves::model {

/// The story after up to `count` random edits. `author` is the one that drew it.
///
/// A matcher sees only text, so no edit is made whose result reads the same as, or more like, that of another edit with
/// a different truth:
/// - A list of siblings is grown, cut, reordered or has members rewritten, but only one of these. A deletion beside an
///   insertion is a rewrite, and "Ask about the X" would seem to have become "Ask about the Y".
/// - New material has words of its own, apart from "Yes", "No" and "Leave" under a new question. A call is added only
///   to a tunnel that has lost none. Anything else could be a deleted twin that has moved.
/// - No call is added or deleted beside its twin, and only lines, choices and whole chapters are reordered.
/// - A page's first line, and the question above "Yes", "Next" or "Leave", are never rewritten, moved or deleted apart
///   from the page. They are all that tells one such page from another.
/// - A `[Next]` page is not deleted after another, for either `[Next]` could be the one that went.
/// - A rewritten line or choice shares at most one word with what it, or any sibling, says or said.
/// - A choice is rewritten together with its body only if a label or an id names it.
/// - No thread is deleted, or added: its choices would outlive the offer that they were part of.
Node edited(Node story, std::size_t count, Author& author, Dice& dice);

}  // namespace saves::model
