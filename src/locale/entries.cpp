#include "locale/entries.hpp"

#include <algorithm>
#include <tuple>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/format.h>

#include "core/story_data.hpp"
#include "save/identities.hpp"
#include "story/hash.hpp"
#include "story/utf8.hpp"

namespace troupe::locale {
namespace {

/// The value of the first tag that reads `key: value`.
std::string tag_value(const Message& message, std::string_view key) {
  for (const std::string_view tag : message.tags) {
    const std::size_t colon = tag.find(':');
    if (colon != std::string_view::npos && boost::iequals(without_white_ends(tag.substr(0, colon)), key))
      return std::string(without_white_ends(tag.substr(colon + 1)));
  }
  return {};
}

std::string author_id(const Message& message) {
  const std::string id = tag_value(message, "line");
  return id.empty() ? tag_value(message, "id") : id;
}

/// The comments on a line, and on the lines just above it that hold nothing else.
std::string comment_at(const story::Tree& tree, story::SourceLine where) {
  const auto place = [](const story::Comment& one) { return std::pair(one.where.file, one.where.line); };
  const auto last = std::ranges::upper_bound(tree.comments, std::pair(where.file, where.line), {}, place);
  auto first = last;
  for (std::uint32_t line = where.line; first != tree.comments.begin(); line = (--first)->where.line) {
    const story::Comment& above = first[-1];
    if (above.where.file != where.file || above.where.line + 1 < line) break;
    if (above.where.line != where.line && !above.alone) break;
  }
  std::string text;
  for (const story::Comment& comment : std::span(first, last)) {
    const std::string_view words = without_white_ends(comment.text);
    if (!words.empty()) text.append(text.empty() ? "" : "\n").append(words);
  }
  return text;
}

/// For each group of values, the first few messages that have a slot for one.
using Printers = boost::unordered_flat_map<Holder, std::vector<const Message*>>;

Printers printers_in(const StoryMessages& story) {
  constexpr std::size_t most = 3;
  Printers printers;
  for (const Message& message : story.all) {
    for (const Argument& argument : message.arguments) {
      if (argument.is_select() || argument.expression->holder == none) continue;
      std::vector<const Message*>& found = printers[story.values.group_of(argument.expression->holder)];
      if (found.size() < most && (found.empty() || found.back() != &message)) found.push_back(&message);
    }
  }
  return printers;
}

std::string context_of(const StoryMessages& story, const Printers& printers, const Message& message) {
  // A choice that says just what it offers has only the offer's message.
  const auto source_of = [&](MessageId id) {
    const Message& other = story.all[id];
    return other.source.empty() && other.choice != none ? story.all[other.choice].source : other.source;
  };
  std::vector<std::string> lines;
  if (!message.list.empty()) lines.push_back(fmt::format("An item of the list {}.", message.list));
  if (message.choice != none) lines.push_back(fmt::format("Said on picking: {}", story.all[message.choice].source));
  for (const Argument& argument : message.arguments) {
    if (argument.expression == nullptr) {
      lines.push_back(fmt::format("{{{}}} picks one of the writer's alternatives.", argument.name));
    } else if (argument.is_select()) {
      lines.push_back(fmt::format("{{{}}} is yes if {}", argument.name, argument.expression->ink));
    } else if (argument.name != argument.expression->ink) {
      lines.push_back(fmt::format("{{{}}} is {}", argument.name, argument.expression->ink));
    }
  }
  if (const auto found = printers.find(message.group); found != printers.end()) {
    for (const Message* printer : found->second) {
      if (printer != &message) lines.push_back("Can go into: " + locale::quoted(printer->source, 200));
    }
  }
  for (const MessageId id : message.before) lines.push_back("Can be glued after: " + source_of(id));
  for (const MessageId id : message.after) lines.push_back("Can be glued before: " + source_of(id));
  if (message.is_piece && message.before.empty() && message.after.empty())
    lines.emplace_back("Can be joined to other text.");
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

StoryEntries::StoryEntries(const StoryMessages& story) {
  const story::Program& program = story.program;
  const std::vector<std::string>& files = detail::StoryAccess::data(story.story).identities().map.files;
  // An id in the text that a choice shares is that of what it says.
  std::vector<std::string> spoken_ids(story.all.size());
  for (const Message& message : story.all) {
    if (message.choice != none && message.exported) spoken_ids[message.choice] = author_id(message);
  }

  const Printers printers = printers_in(story);
  boost::unordered_flat_map<std::string, std::string> spellings;  // Of each speaker, by its lower case.
  boost::unordered_flat_set<std::string> taken;
  for (MessageId id = 0; id < story.all.size(); ++id) {
    const Message& message = story.all[id];
    if (!message.exported) continue;
    messages.push_back(id);
    CatalogEntry& entry = entries.emplace_back(CatalogEntry{
        .id = author_id(message),
        .source = message.source,
        .kind = std::string(to_string(message.kind)),
        .knot =
            program.layout[message.scope].role != story::Role::Declarations ? program.layout.path(message.scope) : "",
        .file = message.where.line != 0 ? files[message.where.file] : "",
        .line = message.where.line,
        .speaker = tag_value(message, "speaker"),
        .comment = comment_at(program.tree, message.where),
        .context = context_of(story, printers, message)});
    entry.speaker = spellings.try_emplace(boost::to_lower_copy(entry.speaker), entry.speaker).first->second;
    if (!spoken_ids[id].empty() && (entry.id.empty() || entry.id == spoken_ids[id]))
      entry.id = spoken_ids[id] + "-choice";
    if (!entry.id.empty() && !taken.insert(entry.id).second) {
      warnings.push_back(fmt::format("{}: warning: another line has the id '{}' already; give this one its own",
                                     place_of(entry), std::exchange(entry.id, "")));
    }
    authored.push_back(!entry.id.empty());
    if (!message.is_piece) continue;
    warnings.push_back(
        fmt::format("{}: warning: {} is joined to text that depends on play, so it is translated apart; "
                    "write whole sentences where their order may differ",
                    place_of(entry), locale::quoted(entry.source)));
  }

  boost::unordered_flat_map<std::string, std::uint32_t> twins;
  for (CatalogEntry& entry : entries) {
    if (!entry.id.empty()) continue;
    std::uint32_t& attempt = twins[derived_id(entry, 0)];
    do entry.id = derived_id(entry, attempt++);
    while (!taken.insert(entry.id).second);
  }
}

std::string derived_id(const CatalogEntry& entry, std::uint32_t attempt) {
  // With a letter first and no vowel, no spreadsheet takes it for a number, a date or a word.
  constexpr std::string_view letters = "bcdfghjkmnpqrstvwxyz";
  constexpr std::string_view signs = "bcdfghjkmnpqrstvwxyz23456789";
  constexpr std::size_t length = 10;
  std::uint64_t hash = story::mix(story::hash_bytes(entry.kind + '\n' + entry.knot + '\n' + entry.source), attempt);
  std::string id;
  while (id.size() < length) {
    const std::string_view alphabet = id.empty() || id.size() + 1 == length ? letters : signs;
    id += alphabet[hash % alphabet.size()];
    hash /= alphabet.size();
  }
  return id;
}

std::string place_of(const CatalogEntry& entry) {
  if (entry.line != 0) return fmt::format("{}:{}", entry.file, entry.line);
  return entry.knot.empty() ? "at the top of the story" : fmt::format("in '{}'", entry.knot);
}

std::string quoted(std::string_view text, std::size_t letters) {
  const std::string_view start = story::first_code_points(text, letters);
  return fmt::format("'{}{}'", start, start.size() < text.size() ? "..." : "");
}

}  // namespace troupe::locale
