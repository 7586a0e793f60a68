#pragma once

// Each reader takes UTF-8 without a byte-order mark, and fills in a catalog that has its name.

#include <atomic>
#include <string>
#include <string_view>

#include <troupe/translation.hpp>

namespace troupe::locale {

struct CatalogFormat {
  void (*read)(std::string_view text, MessageCatalog& catalog);
  std::string (*write)(const MessageCatalog& catalog);
};

/// Null until `use_po_catalogs`, so that only a program which calls that links the format's library.
inline std::atomic<const CatalogFormat*> po_format;

void read_xliff(std::string_view text, MessageCatalog& catalog);
std::string write_xliff(const MessageCatalog& catalog);

void read_csv(std::string_view text, MessageCatalog& catalog);
std::string write_csv(const MessageCatalog& catalog);

/// Throws `InvalidArgument`. `line` is 0 if the fault has none.
[[noreturn]] void refuse_catalog(const MessageCatalog& catalog, std::size_t line, std::string_view problem);

/// `file:line`, or nothing for a story from JSON.
std::string location_of(const CatalogEntry& entry);
void read_location(std::string_view location, CatalogEntry& entry);

/// A member of an entry that only informs the translator, and what each format calls it.
struct NoteField {
  std::string_view name;
  std::string CatalogEntry::* member;
};

inline constexpr NoteField note_fields[] = {{"kind", &CatalogEntry::kind},
                                            {"knot", &CatalogEntry::knot},
                                            {"speaker", &CatalogEntry::speaker},
                                            {"comment", &CatalogEntry::comment},
                                            {"note", &CatalogEntry::context}};

/// An entry's id and notes as a PO file's comments, each line of which starts with its field's name. The id is there
/// because translate-toolkit's converters keep comments and drop `msgctxt`.
std::string comments_of(const CatalogEntry& entry);
void read_comments(std::string_view comments, CatalogEntry& entry);

/// Adds a line to a text that may be empty.
inline void add_line(std::string& text, std::string_view line) { text.append(text.empty() ? "" : "\n").append(line); }

}  // namespace troupe::locale
