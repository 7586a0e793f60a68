#include "locale/csv.hpp"

#include <algorithm>
#include <array>
#include <csv.h>
#include <exception>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "locale/formats.hpp"

namespace troupe::locale {
namespace {

using Row = std::vector<std::string>;

constexpr std::string_view review_status = "review";
constexpr std::string_view obsolete_status = "obsolete";

/// Whether a spreadsheet would take a cell for a formula, but for the apostrophes that it may start with.
bool is_like_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("' ");
  return first != std::string_view::npos && std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos;
}

struct Table {
  std::vector<Row> rows{1};
  std::exception_ptr failure;  // It cannot pass through libcsv.

  void attempt(const auto& change) noexcept {
    try {
      change();
    } catch (...) {
      failure = std::current_exception();
    }
  }
};

/// Where a table starts in its text, and what parts its cells.
struct Heading {
  std::size_t start;
  char delimiter;
};

std::vector<Row> read_rows(std::string_view text, Heading heading, const MessageCatalog& catalog) {
  const auto on_cell = [](void* bytes, std::size_t size, void* data) {
    auto& table = *static_cast<Table*>(data);
    std::string_view cell(static_cast<const char*>(bytes), size);
    if (cell.starts_with('\'') && is_like_formula(cell)) cell.remove_prefix(1);
    table.attempt([&] { table.rows.back().emplace_back(cell); });
  };
  const auto on_row = [](int /*terminator*/, void* data) {
    auto& table = *static_cast<Table*>(data);
    table.attempt([&] { table.rows.emplace_back(); });
  };
  Table table;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, static_cast<unsigned char>(heading.delimiter));
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  const std::string_view rows = text.substr(heading.start);
  const std::size_t read = heading.start + csv_parse(&parser, rows.data(), rows.size(), on_cell, on_row, &table);
  const bool sound = read == text.size() && csv_fini(&parser, on_cell, on_row, &table) == 0;
  csv_free(&parser);
  if (table.failure) std::rethrow_exception(table.failure);
  if (!sound) {
    refuse_catalog(
        catalog, 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, read), '\n')),
        "a quote is out of place or never closed; put the cell in quotes, and write each one inside it twice");
  }
  std::erase_if(table.rows, [](const Row& row) { return std::ranges::all_of(row, &std::string::empty); });
  return std::move(table.rows);
}

/// Also takes those of translate-toolkit's `po2csv`.
std::string column_name(const std::string& heading) {
  const std::string name = boost::to_lower_copy(boost::trim_copy(heading));
  return name == "target" ? "translation" : name == "context" ? "id" : name;
}

/// A title may stand above the headings. Spreadsheets use a semicolon where the comma is the decimal sign.
Heading find_heading(std::string_view text, const MessageCatalog& catalog) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    std::string line(text.substr(start, end - start));
    std::erase(line, '"');
    for (const char delimiter : {',', ';', '\t'}) {
      Row names;
      boost::split(names, line, [&](char c) { return c == delimiter; });
      const auto has = [&](std::string_view name) { return std::ranges::count(names, name, column_name) == 1; };
      if (has("source") && has("translation")) return {start, delimiter};
    }
  }
  refuse_catalog(catalog, 0, "no row has one heading 'source' and one 'translation'; put the headings back");
}

void read_cell(const std::string& column, const std::string& heading, std::string cell, CatalogEntry& entry,
               MessageCatalog& catalog) {
  static const std::map<std::string_view, std::string CatalogEntry::*> members{
      {"id", &CatalogEntry::id},
      {"source", &CatalogEntry::source},
      {"translation", &CatalogEntry::translation},
      {"previous source", &CatalogEntry::previous_source},
      {"translator comment", &CatalogEntry::translator_comment}};
  const auto* note = std::ranges::find(note_fields, column, &NoteField::name);
  boost::trim(cell, std::locale::classic());
  if (const auto member = members.find(column); member != members.end()) {
    if (!cell.empty()) entry.*member->second = std::move(cell);
  } else if (note != std::end(note_fields)) {
    entry.*note->member = std::move(cell);
  } else if (column == "status") {
    entry.needs_review = boost::icontains(cell, review_status) && !boost::iequals(cell, "reviewed");
    entry.obsolete = boost::icontains(cell, obsolete_status);
    if (!entry.needs_review && !entry.obsolete) entry.status = std::move(cell);
  } else if (column == "location") {
    read_location(cell, entry);
  } else if (column == "language") {
    if (catalog.language.empty()) catalog.language = std::move(cell);
  } else if (!cell.empty() || !heading.empty()) {
    entry.other_columns.emplace_back(heading, std::move(cell));
  }
}

}  // namespace

void CsvWriter::add_row(const std::vector<std::string_view>& cells) {
  for (const std::string_view& cell : cells) {
    const std::string safe = (is_like_formula(cell) ? "'" : "") + std::string(cell);
    if (&cell != &cells.front()) text_ += ',';
    const std::size_t start = text_.size();
    text_.resize(start + csv_write(nullptr, 0, safe.data(), safe.size()));
    csv_write(text_.data() + start, text_.size() - start, safe.data(), safe.size());
  }
  text_ += "\r\n";
}

void read_csv(std::string_view text, MessageCatalog& catalog) {
  std::vector<Row> rows = read_rows(text, find_heading(text, catalog), catalog);
  const Row headings = rows.at(0);
  Row columns;
  for (const std::string& heading : headings) columns.push_back(column_name(heading));
  for (Row& row : std::span(rows).subspan(1)) {
    CatalogEntry entry;
    for (std::size_t index = 0; index < row.size(); ++index) {
      const bool headed = index < columns.size();
      read_cell(headed ? columns[index] : "", headed ? headings[index] : "", std::move(row[index]), entry, catalog);
    }
    if (!entry.source.empty() || !entry.translation.empty()) catalog.entries.push_back(std::move(entry));
  }
}

std::string write_csv(const MessageCatalog& catalog) {
  // A column that somebody added is known by its heading, and by how many before it have the same.
  using Column = std::pair<std::string_view, std::size_t>;
  const auto for_each_other = [](const CatalogEntry& entry, const auto& visit) {
    std::map<std::string_view, std::size_t> seen;
    for (const auto& [heading, cell] : entry.other_columns) visit(Column(heading, seen[heading]++), cell);
  };
  std::vector<std::string_view> row{"id", "source", "translation", "status", "previous source", "location"};
  for (const NoteField& field : note_fields) row.push_back(field.name);
  row.insert(row.end(), {"translator comment", "language"});
  std::map<Column, std::size_t> others;
  for (const CatalogEntry& entry : catalog.entries) {
    for_each_other(entry, [&](Column column, const std::string& /*cell*/) {
      if (others.try_emplace(column, row.size()).second) row.push_back(column.first);
    });
  }
  CsvWriter out;
  out.add_row(row);
  for (const CatalogEntry& entry : catalog.entries) {
    const std::size_t width = row.size();
    const std::string location = location_of(entry);
    const std::string status =
        fmt::format("{}{}{}", entry.obsolete ? obsolete_status : "", entry.obsolete && entry.needs_review ? " " : "",
                    entry.needs_review ? review_status : "");
    row = {entry.id, entry.source, entry.translation, status.empty() ? entry.status : status, entry.previous_source,
           location};
    for (const NoteField& field : note_fields) row.emplace_back(entry.*field.member);
    row.insert(row.end(), {entry.translator_comment, catalog.language});
    row.resize(width);
    for_each_other(entry, [&](Column column, const std::string& cell) { row[others[column]] = cell; });
    out.add_row(row);
  }
  return out.text();
}

}  // namespace troupe::locale
