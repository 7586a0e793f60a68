#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <gettext-po.h>
#include <memory>
#include <mutex>
#include <optional>

#include <fmt/core.h>

#include "locale/formats.hpp"
#include "story/files.hpp"

namespace troupe {
namespace locale {
namespace {

using PoIterator = std::unique_ptr<struct po_message_iterator, void (*)(po_message_iterator_t)>;

PoIterator messages_of(po_file_t file) { return {po_message_iterator(file, nullptr), po_message_iterator_free}; }

/// The library frees a message's context only when it is replaced.
void free_file(po_file_t file) {
  const PoIterator messages = messages_of(file);
  while (po_message_t message = po_next_message(messages.get())) po_message_set_msgctxt(message, nullptr);
  po_file_free(file);
}

/// One use of libgettextpo, which keeps its state in globals, and reads and writes only files that have names.
class PoSession {
public:
  struct Fault {
    std::size_t line;
    std::string text;
  };

  PoSession() {
    fault.reset();
    if (!scratch_)
      throw Error(ErrorCode::Io, "cannot make a temporary file for a PO catalog; check that /tmp is writable");
  }

  void read(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), scratch_.get()) != text.size() || std::fflush(scratch_.get()) != 0)
      throw Error(ErrorCode::Io, "cannot write a temporary file for a PO catalog; make room in /tmp");
    rewind();
    file.reset(po_file_read(path().c_str(), &handler));
  }

  std::string write() {
    po_file_write(file.get(), path().c_str(), &handler);
    if (fault) throw Error(ErrorCode::Io, "cannot write a PO catalog: " + fault->text);
    rewind();
    return story::read_file(path(), {.file_bytes = SIZE_MAX});
  }

  static inline std::optional<Fault> fault;  // The first.

private:
  static void note(int severity, po_message_t /*message*/, const char* /*file*/, std::size_t line,
                   std::size_t /*column*/, int /*multiline*/, const char* text) {
    if (severity != PO_SEVERITY_WARNING && !fault) fault = {line == SIZE_MAX ? 0 : line, text};
  }

  static void note_two(int severity, po_message_t message, const char* file, std::size_t line, std::size_t column,
                       int multiline, const char* text, po_message_t /*other*/, const char* /*its_file*/,
                       std::size_t /*its_line*/, std::size_t /*its_column*/, int /*its_multiline*/,
                       const char* /*its_text*/) {
    note(severity, message, file, line, column, multiline, text);
  }

  void rewind() {
    if (std::fseek(scratch_.get(), 0, SEEK_SET) != 0)
      throw Error(ErrorCode::Io, "cannot read back a temporary file for a PO catalog; check the disk that /tmp is on");
  }

  [[nodiscard]] std::string path() const { return fmt::format("/dev/fd/{}", fileno(scratch_.get())); }

  static constexpr po_xerror_handler handler{note, note_two};
  static inline std::mutex mutex_;
  std::scoped_lock<std::mutex> lock_{mutex_};
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch_{std::tmpfile(), std::fclose};

public:
  std::unique_ptr<po_file, void (*)(po_file_t)> file{nullptr, free_file};
};

/// Takes over a string that the library allocated, or null.
std::string adopt(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owned(text, std::free);
  return text != nullptr ? text : "";
}

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string without_last_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

CatalogEntry read_message(po_message_t message) {
  CatalogEntry entry{.id = or_empty(po_message_msgctxt(message)),
                     .source = po_message_msgid(message),
                     .translation = po_message_msgstr(message),
                     .needs_review = po_message_is_fuzzy(message) != 0,
                     .obsolete = po_message_is_obsolete(message) != 0,
                     .translator_comment = without_last_newline(po_message_comments(message))};
  if (entry.needs_review) entry.previous_source = or_empty(po_message_prev_msgid(message));
  // A space in a file's name splits its place in several.
  for (int index = 0; po_message_filepos(message, index) != nullptr && entry.line == 0; ++index) {
    po_filepos_t place = po_message_filepos(message, index);
    entry.file.append(index > 0 ? " " : "").append(po_filepos_file(place));
    if (po_filepos_start_line(place) != SIZE_MAX) entry.line = static_cast<std::uint32_t>(po_filepos_start_line(place));
  }
  // Given no template, csv2po tells twins apart by their places.
  if (entry.line != 0 && entry.id.starts_with(entry.file + ':')) entry.id.clear();
  read_comments(po_message_extracted_comments(message), entry);
  return entry;
}

po_message_t make_message(const CatalogEntry& entry) {
  po_message_t message = po_message_create();
  po_message_set_msgctxt(message, entry.id.c_str());
  po_message_set_msgid(message, entry.source.c_str());
  po_message_set_msgstr(message, entry.translation.c_str());
  po_message_set_fuzzy(message, entry.needs_review ? 1 : 0);
  po_message_set_obsolete(message, entry.obsolete ? 1 : 0);
  po_message_set_comments(message, entry.translator_comment.c_str());
  po_message_set_extracted_comments(message, comments_of(entry).c_str());
  if (!entry.previous_source.empty()) po_message_set_prev_msgid(message, entry.previous_source.c_str());
  if (entry.line != 0) po_message_add_filepos(message, entry.file.c_str(), entry.line);
  return message;
}

po_message_t make_header(const MessageCatalog& catalog) {
  std::string header = !catalog.header.empty()
                           ? catalog.header
                           : "Project-Id-Version: \nPO-Revision-Date: \nLast-Translator: \nLanguage-Team: \n";
  std::string language = catalog.language;
  std::ranges::replace(language, '-', '_');
  for (const auto& [field, value] : {std::pair<const char*, const char*>{"Language", language.c_str()},
                                     {"MIME-Version", "1.0"},
                                     {"Content-Type", "text/plain; charset=UTF-8"},
                                     {"Content-Transfer-Encoding", "8bit"},
                                     {"X-Source-Language", catalog.source_language.c_str()}}) {
    header = adopt(po_header_set_field(header.c_str(), field, value));
  }
  po_message_t message = po_message_create();
  po_message_set_msgid(message, "");
  po_message_set_msgstr(message, header.c_str());
  po_message_set_comments(message, catalog.header_comment.c_str());
  return message;
}

void read_po(std::string_view text, MessageCatalog& catalog) {
  PoSession session;
  session.read(text);
  if (PoSession::fault || !session.file) {
    const PoSession::Fault fault = PoSession::fault.value_or(PoSession::Fault{0, "it cannot be read"});
    refuse_catalog(catalog, fault.line,
                   fmt::format("this is not a PO file here ({}); mend it, and check it with msgfmt", fault.text));
  }
  const PoIterator messages = messages_of(session.file.get());
  while (po_message_t message = po_next_message(messages.get())) {
    CatalogEntry entry = read_message(message);
    if (!entry.source.empty() || !entry.id.empty()) {
      catalog.entries.push_back(std::move(entry));
    } else if (!entry.obsolete) {
      catalog.header = std::move(entry.translation);
      catalog.header_comment = std::move(entry.translator_comment);
    }
  }
  catalog.language = adopt(po_header_field(catalog.header.c_str(), "Language"));
  if (std::string source = adopt(po_header_field(catalog.header.c_str(), "X-Source-Language")); !source.empty())
    catalog.source_language = std::move(source);
}

std::string write_po(const MessageCatalog& catalog) {
  PoSession session;
  session.file.reset(po_file_create());
  const PoIterator messages = messages_of(session.file.get());
  po_message_insert(messages.get(), make_header(catalog));
  for (const CatalogEntry& entry : catalog.entries) po_message_insert(messages.get(), make_message(entry));
  return session.write();
}

}  // namespace
}  // namespace locale

void use_po_catalogs() {
  static constexpr locale::CatalogFormat format{locale::read_po, locale::write_po};
  locale::po_format = &format;
}

}  // namespace troupe
