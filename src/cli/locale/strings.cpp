#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <troupe/detail/utf8_path.hpp>
#include <troupe/files.hpp>

#include "../load_story.hpp"
#include "../terminal.hpp"
#include "../translation.hpp"
#include "catalogs.hpp"

namespace troupe::cli {
namespace {

[[noreturn]] void refuse_strings(const std::string& message) { throw Error(ErrorCode::InvalidArgument, message); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool is_template(const StringsCommand& command) { return command.output.extension() == ".pot"; }

/// The output's catalog as it stands, in the language that it is to have.
MessageCatalog starting_catalog(const StringsCommand& command, const MessageCatalog* from) {
  const std::string name = command.output.generic_string();
  const std::string language = command.language.empty() ? "" : language_tag(command.language);
  MessageCatalog catalog;
  if (std::filesystem::exists(command.output) || command.check) {
    catalog = MessageCatalog::load(command.output);
  } else if (from != nullptr) {
    catalog.source_language = from->source_language;
  }
  catalog.name = name;
  if (!language.empty() && !catalog.language.empty() && language != catalog.language)
    refuse_strings(fmt::format("{} is in '{}', and --language says '{}'; name a file for each language", name,
                               catalog.language, language));
  if (!language.empty()) catalog.language = language;
  if (catalog.language.empty() && from != nullptr && !is_template(command)) catalog.language = from->language;
  if (command.check) assume_language(catalog);
  if (catalog.language.empty() && command.pseudo) catalog.language = "en-XA";
  if (catalog.language.empty() && !is_template(command))
    refuse_strings(
        fmt::format("{} needs a language; give one, as in --language fr, or write a template named .pot", name));
  if (!command.source_language.empty()) catalog.source_language = language_tag(command.source_language);
  return catalog;
}

int check(const Story& story, const std::vector<MessageCatalog>& catalogs) {
  std::map<CatalogProblem::Kind, std::size_t> counts;
  std::string report;
  for (const CatalogProblem& problem : check_catalog(story, catalogs)) {
    ++counts[problem.kind];
    report += harmless(problem.message) + '\n';
  }
  std::vector<std::string> sums;
  sums.reserve(counts.size());
  for (const auto& [kind, count] : counts) sums.push_back(fmt::format("{} {}", count, to_string(kind)));
  if (counts.empty()) sums.emplace_back("every message is translated");
  write_out(fmt::format("{}{}: {}\n", report, harmless(catalogs.front().name), fmt::join(sums, ", ")));
  return counts.empty() ? 0 : 1;
}

/// Gives a catalog the entries of another in its language. A translation that only it had stays, but is not played.
void convert(const Story& story, MessageCatalog from, MessageCatalog& catalog) {
  const CatalogUpdate update = update_catalog(from, story);
  for (const std::string& warning : update.warnings) {
    if (warning.starts_with(from.name + ": entry")) write_error(warning);
  }
  update_catalog(catalog, story);
  std::size_t replaced = 0;
  for (std::size_t index = 0; index < update.messages; ++index) {
    const CatalogEntry& own = catalog.entries[index];
    CatalogEntry& theirs = from.entries[index];
    if (own.translation.empty() || own.translation == theirs.translation) continue;
    if (theirs.translation.empty()) {
      theirs.translation = own.translation;
      theirs.needs_review = true;
    } else {
      ++replaced;
    }
  }
  if (replaced > 0)
    write_error(fmt::format("{}: {} replaced from {}", catalog.name, counted(replaced, "translation"), from.name));
  catalog.entries = std::move(from.entries);
}

void write_catalog(const StringsCommand& command, const Story& story, MessageCatalog& catalog,
                   const MessageCatalog* from) {
  if (from != nullptr && !is_template(command) && has_translations(*from) &&
      (from->language.empty() || from->language == catalog.language))
    convert(story, *from, catalog);
  CatalogUpdate update = update_catalog(catalog, story, from);
  for (const std::string& warning : update.warnings) write_error(warning);
  if (command.pseudo) {
    if (const std::size_t real = pseudo_translate(catalog, story); real > 0)
      write_error(fmt::format("{}: warning: --pseudo left {} real translations as they were", catalog.name, real));
    update = update_catalog(catalog, story);
  }
  replace_file(command.output, catalog.to_text(command.output));
  write_error(fmt::format("{}: {}, {} translated, {} to review, {} obsolete", catalog.name,
                          counted(update.messages, "message"), update.translated, update.to_review, update.obsolete));
}

/// A name that is safe in any folder, and that differs from those `taken` in more than case.
std::string script_name(std::string speaker, std::set<std::string>& taken) {
  const auto is_unsafe = [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '-'; };
  std::ranges::replace_if(speaker, is_unsafe, '_');
  constexpr std::size_t longest = 200;
  const std::string stem = speaker.empty() ? "no-speaker" : speaker.size() > longest ? "long-name" : speaker;
  std::string name = stem;
  for (int number = 2; !taken.insert(boost::to_lower_copy(name)).second; ++number)
    name = fmt::format("{}-{}", stem, number);
  return name + ".csv";
}

void write_scripts(const std::filesystem::path& folder, const Story& story,
                   const std::vector<MessageCatalog>& catalogs) {
  RecordingScript all = recording_script(story, catalogs);
  for (const std::string& warning : all.warnings) write_error(warning);
  std::map<std::string, RecordingScript> speakers;
  for (ScriptLine& line : all.lines) speakers[line.speaker].lines.push_back(std::move(line));
  std::filesystem::create_directories(folder);
  std::set<std::string> taken;
  for (const auto& [speaker, script] : speakers) {
    const std::filesystem::path file = folder / detail::utf8_path(script_name(speaker, taken));
    std::error_code missing;
    if (std::filesystem::equivalent(file, detail::utf8_path(catalogs.front().name), missing))
      refuse_strings(fmt::format("the script of '{}' would replace {}; give --script a folder of its own", speaker,
                                 catalogs.front().name));
    replace_file(file, script.to_csv(speaker));
    write_error(fmt::format("{}: {} to record", file.generic_string(), counted(script.lines.size(), "line")));
  }
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    std::error_code missing;
    if (file.extension() != ".csv" || taken.contains(boost::to_lower_copy(file.stem().string())) ||
        std::filesystem::equivalent(file, detail::utf8_path(catalogs.front().name), missing))
      continue;
    write_error(fmt::format("{}: warning: this is the script of no speaker in the story; delete it if it is an old one",
                            file.generic_string()));
  }
}

}  // namespace

int strings(const StringsCommand& command) {
  const Story story = load_story(command.story);
  const std::optional<MessageCatalog> from =
      command.from.empty() ? std::nullopt : std::optional(MessageCatalog::load(command.from));
  std::vector<MessageCatalog> catalogs{starting_catalog(command, from ? &*from : nullptr)};
  if (!command.check) write_catalog(command, story, catalogs.front(), from ? &*from : nullptr);
  if (!command.check && command.script.empty()) return 0;
  add_fallbacks(catalogs);
  if (command.check) return check(story, catalogs);
  write_scripts(command.script, story, catalogs);
  return 0;
}

}  // namespace troupe::cli
