
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "compiler/compiler.hpp"
#include "core/names.hpp"
#include "core/setup.hpp"
#include "core/story_data.hpp"
#include "core/story_file.hpp"
#include "save/identities.hpp"
#include "story/disassemble.hpp"
#include "story/files.hpp"
#include "story/json.hpp"
#include "story/web_export.hpp"
#include "vm/draft.hpp"

namespace troupe {
namespace {

/// Another compiler keeps a directive as a plain tag, and forgets what it stood above.
void refuse_directive_tags(const story::Program& program) {
  for (story::ContainerId id = 0; id < program.layout.size(); ++id) {
    bool opens_tag = false;
    for (const story::Node& node : program.layout[id].container->content) {
      const auto* text = opens_tag ? std::get_if<story::Text>(&node.value) : nullptr;
      const auto* whole = std::get_if<story::WholeTag>(&node.value);
      const auto* command = std::get_if<story::Command>(&node.value);
      opens_tag = command != nullptr && *command == story::Command::BeginTag;
      if (text == nullptr && whole == nullptr) continue;
      const std::string_view tag = vm::trimmed(text != nullptr ? text->text : whole->text);
      if (story::reads_as_directive(tag)) {
        throw Error(
            ErrorCode::BadStory,
            fmt::format(
                "at {}: another compiler kept the directive '#{}' as a plain tag, which loses what it applies to; "
                "load the .ink source, or compile it with 'troupe compile'",
                program.layout.path(id), tag));
      }
    }
  }
}

}  // namespace

const save::Identities& detail::StoryData::identities() const {
  std::call_once(identities_made_, [&] { identities_ = std::make_shared<save::Identities>(script.program); });
  return *identities_;
}

const std::vector<story::Address>& detail::StoryData::result_uses() const {
  std::call_once(result_uses_found_, [&] {
    const std::vector<story::Instruction>& code = script.program.code;
    result_uses_.assign(script.program.externals.size(), story::none);
    for (story::Address at = 0; at + 1 < code.size(); ++at) {
      if (code[at].op != story::Op::External || code[at + 1].op == story::Op::Pop) continue;
      if (result_uses_[code[at].a] == story::none) result_uses_[code[at].a] = at;
    }
  });
  return result_uses_;
}

Story Story::load(const std::filesystem::path& path, const CompileOptions& options) {
  return detail::story_of_file(story::read_file(path, options.limits), path, options);
}

Story detail::story_of_file(std::string_view bytes, const std::filesystem::path& path, const CompileOptions& options) {
  if (boost::iequals(path.extension().string(), ".ink")) return Story::from_source(bytes, path, options);
  try {
    return Story::from_json(bytes, options.limits);
  } catch (const Error& error) {
    const bool may_be_source = error.code() == ErrorCode::BadStory && !bytes.empty() && !story::looks_compiled(bytes);
    throw Error(error.code(),
                fmt::format("{}: {}{}", path.string(), error.what(),
                            may_be_source ? " (a file of ink source needs a name that ends in .ink)" : ""));
  }
}

Story Story::from_source(std::string_view source, const std::filesystem::path& name, const CompileOptions& options) {
  compiler::Compiled compiled = compiler::compile(source, name, options);
  return Story(std::make_shared<detail::StoryData>(std::move(compiled.tree), std::move(compiled.warnings)));
}

Story Story::from_json(std::string_view json, const LoadLimits& limits) {
  Story loaded(std::make_shared<detail::StoryData>(story::read_json(json, limits), std::vector<Diagnostic>{}));
  refuse_directive_tags(loaded.data_->script.program);
  return loaded;
}

const std::vector<Diagnostic>& Story::warnings() const { return data_->warnings; }

std::vector<std::string> Story::global_tags() const { return data_->script.program.leading_tags(0); }

std::vector<std::string> Story::knot_tags(std::string_view knot) const {
  const story::Program& program = data_->script.program;
  return program.leading_tags(detail::find_knot(program, knot));
}

std::vector<std::string> Story::variables() const {
  const story::Names& globals = data_->script.program.globals;
  return {globals.begin(), globals.end()};
}

std::vector<std::string> Story::knots() const { return detail::knot_names(data_->script.program); }

std::vector<std::string> Story::externals() const {
  std::vector<std::string> names;
  for (const story::External& external : data_->script.program.externals) {
    if (!detail::is_standard(external)) names.emplace_back(external.name);
  }
  return names;
}

ExternalInfo Story::external(std::string_view name) const {
  const story::Program& program = data_->script.program;
  const auto found = std::ranges::find(program.externals, name, &story::External::name);
  if (found == program.externals.end()) detail::throw_unknown("external", name, externals());
  const story::Address use = data_->result_uses()[found - program.externals.begin()];
  return {std::string(name), found->arguments, found->fallback != story::none,
          use != story::none ? program.describe(program.origin(use)) : ""};
}

std::vector<std::string> Story::languages() const {
  return data_->languages ? data_->languages->tags() : std::vector<std::string>();
}

std::string Story::disassemble() const { return story::disassemble(data_->script.program); }

std::vector<SourceEntry> Story::source_map() const {
  using Kind = story::Element::Kind;
  const story::SourceMap& map = data_->identities().map;
  const std::vector<std::string>& ids = data_->identities().line_ids();
  std::vector<SourceEntry> entries;
  for (const story::Element& element : map.outline.elements()) {
    if (ids[element.id].empty()) continue;
    const story::SourceMap::Origin& origin = map.origins[element.id];
    entries.push_back({ids[element.id], element.is(Kind::Choice) ? SourceEntry::Kind::Choice : SourceEntry::Kind::Line,
                       std::string(origin.text), map.outline[element.scope].name,
                       origin.where.line != 0 ? map.files[origin.where.file] : "", origin.where.line});
  }
  return entries;
}

}  // namespace troupe
