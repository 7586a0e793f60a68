#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include <fmt/core.h>

#include "locale/formats.hpp"

namespace troupe::locale {
namespace {

constexpr const char* review_state = "troupe:review";
constexpr const char* obsolete_type = "troupe:obsolete";
constexpr const char* previous_category = "previous source";
constexpr const char* translator_category = "translator";

/// Without any prefix that a tool gave XLIFF's namespace.
std::string_view local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

/// Calls `visit` with each node inside one, in order, and goes into those for which it returns true.
void for_each_inside(pugi::xml_node top, const auto& visit) {
  for (pugi::xml_node node = top.first_child(); !node.empty();) {
    if (visit(node) && !node.first_child().empty()) {
      node = node.first_child();
      continue;
    }
    while (node != top && node.next_sibling().empty()) node = node.parent();
    node = node != top ? node.next_sibling() : pugi::xml_node();
  }
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child) == name; });
}

/// With that of the markers that a tool may have put inside it.
std::string text_in(pugi::xml_node element) {
  std::string text;
  for_each_inside(element, [&](pugi::xml_node node) {
    text += node.value();
    return true;
  });
  return text;
}

void read_note(pugi::xml_node note, CatalogEntry& entry) {
  const std::string_view category = note.attribute("category").value();
  const auto* field = std::ranges::find(note_fields, category, &NoteField::name);
  if (category == "location") return read_location(text_in(note), entry);
  add_line(field != std::end(note_fields)  ? entry.*field->member
           : category == previous_category ? entry.previous_source
                                           : entry.translator_comment,
           text_in(note));
}

bool is_approval(std::string_view state) { return state == "reviewed" || state == "final"; }

CatalogEntry read_unit(pugi::xml_node unit) {
  CatalogEntry entry{.id = unit.attribute("name").as_string(unit.attribute("id").value())};
  entry.obsolete = std::string_view(unit.attribute("type").value()) == obsolete_type;
  bool lacks_a_part = false;
  // A tool may have split the message into sentences.
  for_each_inside(unit, [&](pugi::xml_node node) {
    const std::string_view name = local_name(node);
    if (name == "note") read_note(node, entry);
    if (name != "segment" && name != "ignorable") return name == "notes";
    const std::string source = text_in(child_named(node, "source"));
    const std::string target = text_in(child_named(node, "target"));
    entry.source += source;
    entry.translation += name == "ignorable" && target.empty() ? source : target;
    lacks_a_part |= name == "segment" && target.empty();
    const std::string_view state = node.attribute("state").as_string("initial");
    entry.needs_review |= state == "initial" && std::string_view(node.attribute("subState").value()) == review_state;
    if (name == "segment") entry.status = is_approval(state) ? state : "";
    return false;
  });
  if (entry.translation.find_first_not_of(" \t\n") == std::string::npos) entry.translation.clear();
  entry.needs_review |= lacks_a_part && !entry.translation.empty();
  if (!entry.needs_review) entry.previous_source.clear();
  return entry;
}

/// XLIFF 1 is what translate-toolkit makes of a PO file, and what many tools still save.
void read_version_1_unit(pugi::xml_node unit, MessageCatalog& catalog) {
  const pugi::xml_node target = child_named(unit, "target");
  CatalogEntry entry{.source = text_in(child_named(unit, "source")), .translation = text_in(target)};
  if (std::string_view(unit.attribute("restype").value()) == "x-gettext-domain-header") {
    constexpr std::string_view field = "\nLanguage: ";
    const std::string header = '\n' + entry.translation;
    const std::size_t start = std::min(header.find(field), header.size()) + field.size();
    if (catalog.language.empty() && start < header.size())
      catalog.language = header.substr(start, header.find('\n', start) - start);
    return;
  }
  entry.needs_review =
      !entry.translation.empty() && std::string_view(target.attribute("state").value()).starts_with("needs-");
  for_each_inside(unit, [&](pugi::xml_node node) {
    const std::string_view name = local_name(node);
    const std::string_view type = node.attribute("context-type").value();
    if (type == "sourcefile") entry.file = text_in(node);
    if (type == "linenumber") entry.line = node.text().as_uint();
    if (name == "note" && std::string_view(node.attribute("from").value()) == "developer") {
      read_comments(text_in(node), entry);
    } else if (name == "note") {
      add_line(entry.translator_comment, text_in(node));
    }
    return name == "context-group";
  });
  catalog.entries.push_back(std::move(entry));
}

/// A unit's id may hold few characters, and an author's may hold any.
bool is_plain_id(std::string_view id) {
  return !id.starts_with('_') && std::ranges::all_of(id, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
           c == '.';
  });
}

/// XML has no way to write most control characters, which a comment may hold.
std::string without_controls(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  return text;
}

void write_unit(const CatalogEntry& entry, std::size_t number, pugi::xml_node unit) {
  unit.append_attribute("id") = (is_plain_id(entry.id) ? entry.id : fmt::format("_{}", number)).c_str();
  if (!is_plain_id(entry.id)) unit.append_attribute("name") = entry.id.c_str();
  if (entry.obsolete) {
    unit.append_attribute("type") = obsolete_type;
    unit.append_attribute("translate") = "no";
  }
  pugi::xml_node notes = unit.append_child("notes");
  const auto add_note = [&](std::string_view category, const std::string& text) {
    if (text.empty()) return;
    pugi::xml_node note = notes.append_child("note");
    note.append_attribute("category") = std::string(category).c_str();
    note.text() = without_controls(text).c_str();
  };
  add_note("location", location_of(entry));
  for (const NoteField& field : note_fields) add_note(field.name, entry.*field.member);
  add_note(previous_category, entry.previous_source);
  add_note(translator_category, entry.translator_comment);
  if (notes.first_child().empty()) unit.remove_child(notes);

  pugi::xml_node segment = unit.append_child("segment");
  segment.append_attribute("state") = entry.translation.empty() || entry.needs_review ? "initial"
                                      : is_approval(entry.status)                     ? entry.status.c_str()
                                                                                      : "translated";
  if (entry.needs_review) segment.append_attribute("subState") = review_state;
  segment.append_child("source").text() = entry.source.c_str();
  if (!entry.translation.empty()) segment.append_child("target").text() = without_controls(entry.translation).c_str();
}

}  // namespace

void read_xliff(std::string_view text, MessageCatalog& catalog) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  if (parsed.status != pugi::status_ok) {
    const auto lines = std::ranges::count(text.substr(0, static_cast<std::size_t>(parsed.offset)), '\n');
    refuse_catalog(
        catalog, 1 + static_cast<std::size_t>(lines),
        fmt::format("this is not XML ({}); mend it there, and write < as &lt; in text", parsed.description()));
  }
  const pugi::xml_node top = document.document_element();
  if (local_name(top) != "xliff")
    refuse_catalog(catalog, 0, fmt::format("this is XML, but its top is <{}>; save it as XLIFF 2.0", top.name()));
  catalog.language = top.attribute("trgLang").value();
  catalog.source_language = top.attribute("srcLang").as_string("en");
  for_each_inside(top, [&](pugi::xml_node node) {
    const std::string_view name = local_name(node);
    if (name == "unit") catalog.entries.push_back(read_unit(node));
    if (name == "trans-unit") read_version_1_unit(node, catalog);
    if (catalog.language.empty()) catalog.language = node.attribute("target-language").value();
    return name == "file" || name == "body" || name == "group";
  });
}

std::string write_xliff(const MessageCatalog& catalog) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  pugi::xml_node top = document.append_child("xliff");
  top.append_attribute("xmlns") = "urn:oasis:names:tc:xliff:document:2.0";
  top.append_attribute("version") = "2.0";
  top.append_attribute("srcLang") = catalog.source_language.c_str();
  if (!catalog.language.empty()) top.append_attribute("trgLang") = catalog.language.c_str();
  pugi::xml_node file = top.append_child("file");
  file.append_attribute("id") = "story";
  file.append_attribute("canResegment") = "no";  // A select may span sentences.
  for (const CatalogEntry& entry : catalog.entries)
    write_unit(entry, &entry - catalog.entries.data(), file.append_child("unit"));
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace troupe::locale
