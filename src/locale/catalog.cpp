#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "locale/formats.hpp"
#include "story/files.hpp"
#include "story/utf8.hpp"

namespace troupe {
namespace locale {
namespace {

constexpr std::string_view id_field = "id";

void for_each_line(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

CatalogFormat format_of(const std::filesystem::path& name) {
  const std::string extension = boost::to_lower_copy(name.extension().string());
  if (extension == ".xlf" || extension == ".xliff") return {read_xliff, write_xliff};
  if (extension == ".csv") return {read_csv, write_csv};
  if (extension == ".po" || extension == ".pot") {
    if (const CatalogFormat* format = po_format) return *format;
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("{0}: this program does not read PO, whose library is under the GPL; convert the file with "
                            "'troupe strings STORY --from {0} -o {1}.xlf'",
                            name.generic_string(), name.stem().generic_string()));
  }
  throw Error(
      ErrorCode::InvalidArgument,
      fmt::format("{}: the name gives no format for translations; end it in .po, .xlf or .csv", name.generic_string()));
}

}  // namespace

void refuse_catalog(const MessageCatalog& catalog, std::size_t line, std::string_view problem) {
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("{}{}: {}", catalog.name, line != 0 ? fmt::format(":{}", line) : "", problem));
}

std::string location_of(const CatalogEntry& entry) {
  return entry.line != 0 ? fmt::format("{}:{}", entry.file, entry.line) : "";
}

void read_location(std::string_view location, CatalogEntry& entry) {
  const std::size_t colon = location.rfind(':');
  if (colon == std::string_view::npos) return;
  entry.file = location.substr(0, colon);
  std::from_chars(location.data() + colon + 1, location.data() + location.size(), entry.line);
}

std::string comments_of(const CatalogEntry& entry) {
  std::string comments = fmt::format("{}: {}", id_field, entry.id);
  for (const NoteField& field : note_fields)
    for_each_line(entry.*field.member,
                  [&](std::string_view line) { add_line(comments, fmt::format("{}: {}", field.name, line)); });
  return comments;
}

void read_comments(std::string_view comments, CatalogEntry& entry) {
  for_each_line(comments, [&](std::string_view line) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string_view::npos) return;
    const std::string_view name = line.substr(0, colon);
    if (name == id_field) entry.id = line.substr(colon + 2);
    if (const auto* field = std::ranges::find(note_fields, name, &NoteField::name); field != std::end(note_fields))
      add_line(entry.*field->member, line.substr(colon + 2));
  });
}

}  // namespace locale

MessageCatalog MessageCatalog::load(const std::filesystem::path& path, const LoadLimits& limits) {
  return parse(story::read_file(path, limits), path);
}

MessageCatalog MessageCatalog::parse(std::string_view text, const std::filesystem::path& name) {
  const locale::CatalogFormat format = locale::format_of(name);
  MessageCatalog catalog{.name = name.generic_string()};
  text = story::without_byte_order_mark(text);
  if (const std::size_t sound = story::utf8_length(text.substr(0, text.find('\0'))); sound < text.size()) {
    locale::refuse_catalog(catalog, 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, sound), '\n')),
                           fmt::format("this is not UTF-8 text, and seems to be {}; save it as UTF-8",
                                       story::guess_encoding(text, sound)));
  }
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n") && !text.substr(at).starts_with("\r\r\n"))
      lines += text[at] == '\r' ? '\n' : text[at];
  }
  if (lines.find_first_not_of(" \t\n") != std::string::npos) format.read(lines, catalog);
  try {
    if (!catalog.language.empty()) catalog.language = language_tag(catalog.language);
  } catch (const Error& error) {
    locale::refuse_catalog(catalog, 0, error.what());
  }
  return catalog;
}

std::string MessageCatalog::to_text(const std::filesystem::path& name) const {
  return locale::format_of(name).write(*this);
}

}  // namespace troupe
