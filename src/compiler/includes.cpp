#include "compiler/includes.hpp"

#include <algorithm>
#include <limits>

#include <troupe/detail/utf8_path.hpp>

#include "compiler/directives.hpp"
#include "compiler/odd_spaces.hpp"
#include "compiler/parser.hpp"
#include "compiler/standard_include.hpp"
#include "compiler/walk.hpp"
#include "story/files.hpp"
#include "story/web_export.hpp"

namespace troupe::compiler {
namespace {

namespace fs = std::filesystem;
using detail::utf8_path;

/// A file may be included many times, so a few small files could otherwise ask for millions of reads.
constexpr std::size_t most_includes = 10'000;

/// An engine's own root, such as Godot's `res://`, which `std::filesystem` would take for a folder and shorten.
std::string scheme_of(const fs::path& path) {
  const std::string text = path.string();
  const std::size_t end = text.find("://");
  return end == text.npos ? "" : text.substr(0, end + 3);
}

fs::path after_scheme(const fs::path& path) { return utf8_path(path.string().substr(scheme_of(path).size())); }
std::string name_of_file(const fs::path& path) { return scheme_of(path) + after_scheme(path).generic_string(); }

fs::path normalised(const fs::path& path) {
  return utf8_path(scheme_of(path) + after_scheme(path).lexically_normal().generic_string());
}

class Includer {
public:
  Includer(const fs::path& main, Context& context, story::Directives& directives)
      : scheme_(scheme_of(main)),
        folder_(after_scheme(main).parent_path()),
        context_(context),
        directives_(directives),
        // Offsets in a file are 32 bits.
        most_bytes_(
            std::min<std::size_t>(context.options.limits.file_bytes, std::numeric_limits<std::int32_t>::max())) {}

  /// The file's own top, with that of each file it includes in place of the `INCLUDE`.
  Flow& load(std::string_view bytes, const fs::path& path) {
    Flow& file = parse(bytes, path);
    take_directives(file, context_, directives_);
    warn_of_buried_includes(file);
    flows_.insert(flows_.end(), file.children.begin(), file.children.end());
    open_.push_back(normalised(path));
    std::vector<Item> items;
    for (const Item& item : file.body) {
      if (item.is<Include>()) {
        splice(item, items);
      } else {
        items.push_back(item);
      }
    }
    open_.pop_back();
    file.body = context_.arena.keep(items);
    return file;
  }

  [[nodiscard]] const std::vector<Flow*>& flows() const { return flows_; }

private:
  Flow& parse(std::string_view bytes, const fs::path& path) {
    bytes_ += bytes.size();
    const bool fits = bytes_ <= most_bytes_;
    const auto index = static_cast<std::uint32_t>(context_.files.size());
    const SourceFile& file = context_.files.emplace_back(name_of_file(path), fits ? bytes : "");
    if (!fits) {
      context_.report.stop({index, 0}, fmt::format("with this file the story is larger than the limit of {} bytes; "
                                                   "raise LoadLimits::file_bytes",
                                                   most_bytes_));
    }
    if (const std::optional<std::string>& encoding = file.other_encoding())
      context_.report.error({index, 0}, "the file is not UTF-8, but likely {}; save it as UTF-8", *encoding);
    if (story::looks_compiled(file.code())) {
      context_.report.stop({index, 0},
                           "this is compiled ink JSON, not ink source; to play it, give it a name that ends in .json");
    }
    warn_of_odd_spaces(file, index, context_.report);
    if (const std::optional<std::uint32_t> comment = file.open_comment()) {
      context_.report.warning({index, *comment}, "this comment hides the rest of the file; close it with '*/'");
    }
    return Parser(context_, index).parse_file();
  }

  void splice(const Item& include, std::vector<Item>& out) {
    const Nesting level(context_, include.at, "includes");
    const fs::path path = path_of(include);
    if (const auto cycle = std::ranges::find(open_, path); cycle != open_.end()) {
      std::string chain;
      for (auto file = cycle; file != open_.end(); ++file) chain += file->filename().string() + " includes ";
      context_.report.error(include.at, "the includes go round in a circle ({}{}); remove this one", chain,
                            path.filename().string());
      return;
    }
    const std::optional<std::string> bytes = read(include, path);
    if (!bytes) return;
    const std::size_t earlier_flows = flows_.size();
    const Block top = load(*bytes, path).body;
    if (!top.empty()) out.push_back({include.at, Weave{top}});
    if (!top.empty() || flows_.size() > earlier_flows) out.push_back({include.at, Text{"\n"}});
  }

  /// Every include is found from the main file's folder, whichever file names it.
  [[nodiscard]] fs::path path_of(const Item& include) const {
    std::string written(std::get<Include>(include.value).file);
    std::ranges::replace(written, '\\', '/');
    return normalised(utf8_path(scheme_ + (folder_ / utf8_path(written)).string()));
  }

  std::optional<std::string> read(const Item& include, const fs::path& path) {
    if (++includes_ > most_includes) {
      context_.report.stop(include.at, fmt::format("the story has more than the limit of {} includes; include each "
                                                   "file once",
                                                   most_includes));
    }
    const CompileOptions& options = context_.options;
    std::optional<std::string> bytes;
    try {
      std::error_code missing;
      if (options.resolver) {
        bytes = options.resolver(path);
      } else if (fs::is_regular_file(path, missing)) {
        bytes = story::read_file(path, options.limits);
      }
    } catch (const Error& error) {
      context_.report.error(include.at, "{}", error.what());
      return std::nullopt;
    }
    if (!bytes && std::get<Include>(include.value).file == "troupe.ink") bytes = standard_include();
    if (!bytes) {
      context_.report.error(include.at,
                            "there is no file {}; write its path from the main file's folder, in the "
                            "same upper and lower case",
                            name_of_file(path));
    }
    return bytes;
  }

  /// Ink checks that such a file parses, and then takes nothing from it.
  void warn_of_buried_includes(const Flow& flow) {
    const auto warn = [&](const Item& item) {
      if (!item.is<Include>()) return;
      const fs::path path = path_of(item);
      const std::optional<std::string> bytes = read(item, path);
      if (!bytes) return;
      parse(*bytes, path);
      context_.report.warning(
          item.at, "an INCLUDE inside a knot, stitch or block has no effect; move it to the top of the file");
    };
    for (Item& item : flow.body) {
      if (flow.kind != Place::Kind::Story || !item.is<Include>()) for_each_item({&item, 1}, warn);
    }
    for (const Flow* child : flow.children) warn_of_buried_includes(*child);
  }

  std::string scheme_;
  fs::path folder_;
  Context& context_;
  story::Directives& directives_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::size_t includes_ = 0;
  std::vector<fs::path> open_;
  std::vector<Flow*> flows_;  ///< Each file's own, then those of the files that it includes.
};

}  // namespace

Flow& parse_story(std::string_view source, const fs::path& name, Context& context, story::Directives& directives) {
  Includer includer(name, context, directives);
  Flow& story = includer.load(source, name);
  story.children = context.arena.keep(includer.flows());

  // Whatever is left open at the top of the story gathers, and stops.
  std::vector<Item> items(story.body.begin(), story.body.end());
  const Location end = items.empty() ? Location() : items.back().at;
  items.push_back({end, context.arena.make(Point{{Place::Kind::Gather, {"", end}}})});
  items.push_back({end, Command::Done});
  story.body = context.arena.keep(items);
  return story;
}

}  // namespace troupe::compiler
