// Notes that a host stores, to word a line long after its flow has moved on. They are hexadecimal: a checksum, and then
// whether it is a choice, its choice site, and the machine's notes. The checksum ties them to their text and to the
// story as it was lowered, since any other would misread them.

#include "core/reword.hpp"

#include <cstring>
#include <iterator>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include "story/hash.hpp"

namespace troupe {
namespace {

constexpr std::size_t checksum_digits = 16;
constexpr std::size_t heading_bytes = 1 + sizeof(std::uint32_t);

std::string checksum_of(const detail::Languages& languages, std::string_view text, std::string_view digits) {
  return fmt::format("{:016X}",
                     story::mix(story::mix(languages.digest(), story::hash_bytes(text)), story::hash_bytes(digits)));
}

std::string write_lasting(const detail::Languages& languages, const detail::SourceText& source) {
  std::string bytes(heading_bytes, static_cast<char>(source.of));
  std::memcpy(bytes.data() + 1, &source.choice_site, sizeof source.choice_site);
  const std::string digits = boost::algorithm::hex(bytes.append(source.notes));
  return checksum_of(languages, source.text, digits) + digits;
}

}  // namespace

std::vector<std::string> detail::lasting_notes(const Setup& setup, const vm::FlowState& flow) {
  std::vector<std::string> all;
  std::string notes;
  const std::uint32_t near = flow.choices.empty() ? story::none : flow.choices.front().site;
  flow.said.for_each([&](vm::Transcript::Kind kind, std::string_view text) {
    if (kind == vm::Transcript::Kind::Note) notes += text;
    if (kind != vm::Transcript::Kind::Line) return;
    all.push_back(write_lasting(*setup.languages(), {.text = text, .notes = notes, .choice_site = near}));
    notes.clear();
  });
  for (const vm::PendingChoice& choice : flow.choices) {
    if (flow.status != Status::Choosing || !choice.shown()) continue;
    const std::string_view text = vm::trimmed(choice.text.text());
    all.push_back(
        write_lasting(*setup.languages(), {text, choice.text.notes(), Utterance::Of::Choice, 0, choice.site}));
  }
  return all;
}

std::string Story::nearest_language(std::string_view tag) const {
  return data_->languages ? detail::language_tag(data_->languages->nearest(tag)) : "";
}

Reworded Story::reword(std::string_view text, std::string_view language, std::string_view notes) const {
  const detail::Languages* languages = data_->languages.get();
  if (languages == nullptr) return {.text = std::string(text)};
  detail::SourceText source{.text = text, .choice_site = story::none};
  std::string bytes;
  const std::string_view digits = notes.substr(std::min(notes.size(), checksum_digits));
  if (digits.size() >= 2 * heading_bytes && notes.starts_with(checksum_of(*languages, text, digits))) {
    boost::algorithm::unhex(digits, std::back_inserter(bytes));
    source.of = static_cast<Utterance::Of>(bytes.front());
    std::memcpy(&source.choice_site, bytes.data() + 1, sizeof source.choice_site);
    source.notes = std::string_view(bytes).substr(heading_bytes);
  }
  Reworded reworded{.exact = !bytes.empty()};
  std::string scratch;
  reworded.text = languages->word(languages->nearest(language), source, scratch, reworded.utterances);
  return reworded;
}

}  // namespace troupe
