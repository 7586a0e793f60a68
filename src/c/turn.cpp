#include <algorithm>
#include <cstring>

#include "c/arguments.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

static_assert(static_cast<troupe_status>(Status::Faulted) == TROUPE_FAULTED, "the statuses of C and C++ differ");

const Line& line_of(const troupe_turn* turn, std::size_t line) {
  return element(need(turn, "turn").lines, line, "line");
}

const Choice& choice_of(const troupe_turn* turn, std::size_t choice) {
  return element(need(turn, "turn").choices, choice, "choice");
}

const Cue& cue_of(const troupe_turn* turn, std::size_t cue) { return element(need(turn, "turn").cues, cue, "cue"); }

const Utterance& utterance_of(const troupe_turn* turn, std::size_t utterance) {
  return element(need(turn, "turn").utterances, utterance, "utterance");
}

const AsyncCall& async_of(const troupe_turn* turn) {
  const std::optional<AsyncCall>& call = need(turn, "turn").call;
  if (!call) refuse("the turn has no async call; ask only of one that is TROUPE_WAITING", TROUPE_WRONG_STATE);
  return *call;
}

}  // namespace

troupe_turn* troupe_turn_new() { return make_empty<troupe_turn>(__func__); }
void troupe_turn_free(troupe_turn* turn) { delete native(turn); }

troupe_code troupe_turn_set(troupe_turn* turn, const troupe_turn* other) {
  return attempt(__func__, [&] { need(turn, "turn") = Turn(need(other, "other")); });
}

troupe_turn_id troupe_turn_id_of(const troupe_turn* turn) {
  return inspect(__func__, [&] { return id_of(need(turn, "turn").id); });
}

troupe_status troupe_turn_status(const troupe_turn* turn) {
  return inspect(__func__, [&] { return static_cast<troupe_status>(need(turn, "turn").status); });
}

int troupe_turn_pick_refused(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").pick_refused; });
}

int troupe_turn_may_expire(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").may_expire; });
}

uint32_t troupe_turn_interrupted(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").interrupted; });
}

size_t troupe_turn_line_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").lines.size(); });
}

const char* troupe_turn_line(const troupe_turn* turn, size_t line, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return line_of(turn, line).text; });
}

size_t troupe_turn_line_tag_count(const troupe_turn* turn, size_t line) {
  return inspect(__func__, [&] { return line_of(turn, line).tags.size(); });
}

const char* troupe_turn_line_tag(const troupe_turn* turn, size_t line, size_t tag, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return element(line_of(turn, line).tags, tag, "tag"); });
}

size_t troupe_turn_choice_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").choices.size(); });
}

const char* troupe_turn_choice(const troupe_turn* turn, size_t choice, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return choice_of(turn, choice).text; });
}

size_t troupe_turn_choice_tag_count(const troupe_turn* turn, size_t choice) {
  return inspect(__func__, [&] { return choice_of(turn, choice).tags.size(); });
}

const char* troupe_turn_choice_tag(const troupe_turn* turn, size_t choice, size_t tag, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return element(choice_of(turn, choice).tags, tag, "tag"); });
}

size_t troupe_turn_cue_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").cues.size(); });
}

const char* troupe_turn_cue_name(const troupe_turn* turn, size_t cue, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return cue_of(turn, cue).name; });
}

size_t troupe_turn_cue_position(const troupe_turn* turn, size_t cue) {
  return inspect(__func__, [&] { return cue_of(turn, cue).position; });
}

size_t troupe_turn_cue_argument_count(const troupe_turn* turn, size_t cue) {
  return inspect(__func__, [&] { return cue_of(turn, cue).arguments.size(); });
}

const troupe_value* troupe_turn_cue_argument(const troupe_turn* turn, size_t cue, size_t argument) {
  return inspect(__func__,
                 [&] { return view<const troupe_value>(element(cue_of(turn, cue).arguments, argument, "argument")); });
}

const char* troupe_turn_async_name(const troupe_turn* turn, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return async_of(turn).name; });
}

size_t troupe_turn_async_argument_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return async_of(turn).arguments.size(); });
}

const troupe_value* troupe_turn_async_argument(const troupe_turn* turn, size_t argument) {
  return inspect(__func__,
                 [&] { return view<const troupe_value>(element(async_of(turn).arguments, argument, "argument")); });
}

int troupe_turn_async_resumed(const troupe_turn* turn) {
  return inspect(__func__, [&] { return async_of(turn).resumed; });
}

const char* troupe_turn_error(const troupe_turn* turn, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return need(turn, "turn").error; });
}

size_t troupe_turn_warning_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").warnings.size(); });
}

const char* troupe_turn_warning(const troupe_turn* turn, size_t warning, size_t* size) {
  return inspect_text(__func__, size,
                      [&]() -> auto& { return element(need(turn, "turn").warnings, warning, "warning"); });
}

size_t troupe_turn_utterance_count(const troupe_turn* turn) {
  return inspect(__func__, [&] { return need(turn, "turn").utterances.size(); });
}

const char* troupe_turn_utterance_id(const troupe_turn* turn, size_t utterance, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return utterance_of(turn, utterance).id; });
}

const char* troupe_turn_utterance_variant(const troupe_turn* turn, size_t utterance, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return utterance_of(turn, utterance).variant; });
}

int troupe_turn_utterance_is_choice(const troupe_turn* turn, size_t utterance) {
  return inspect(__func__, [&] { return utterance_of(turn, utterance).of == Utterance::Of::Choice; });
}

size_t troupe_turn_utterance_index(const troupe_turn* turn, size_t utterance) {
  return inspect(__func__, [&] { return utterance_of(turn, utterance).index; });
}

troupe_code troupe_turn_summarize(const troupe_turn* turn, troupe_turn_summary* summary, troupe_text* texts,
                                  size_t capacity) {
  return attempt(__func__, [&] {
    const Turn& whole = need(turn, "turn");
    const std::size_t size = checked_size(need(summary, "summary").size, "summary");
    if (capacity != 0) need(texts, "texts");
    const troupe_turn_summary all{.size = size,
                                  .id = id_of(whole.id),
                                  .status = static_cast<troupe_status>(whole.status),
                                  .pick_refused = whole.pick_refused,
                                  .may_expire = whole.may_expire,
                                  .interrupted = whole.interrupted,
                                  .line_count = whole.lines.size(),
                                  .choice_count = whole.choices.size(),
                                  .cue_count = whole.cues.size(),
                                  .warning_count = whole.warnings.size(),
                                  .utterance_count = whole.utterances.size()};
    std::memcpy(summary, &all, std::min(size, sizeof all));
    std::size_t written = 0;
    const auto add = [&](const auto& part) {
      if (written < capacity) texts[written++] = {part.text.c_str(), part.text.size(), part.tags.size()};
    };
    std::ranges::for_each(whole.lines, add);
    std::ranges::for_each(whole.choices, add);
  });
}
