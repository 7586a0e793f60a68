#include "compiler/compiler.hpp"

#include "compiler/emit.hpp"
#include "compiler/includes.hpp"
#include "compiler/names.hpp"
#include "compiler/resolve.hpp"
#include "compiler/weave.hpp"
#include "story/files.hpp"
#include "story/json.hpp"

namespace troupe {

compiler::Compiled compiler::compile(std::string_view source, const std::filesystem::path& name,
                                     const CompileOptions& options) {
  Context context(options);
  story::Tree tree;
  Flow& story = parse_story(source, name, context, tree.directives);
  // A line that did not parse may have declared a name, so checking names now would blame good lines.
  context.report.stop_if_failed();

  Names names(story, context);
  resolve(story, names, context);
  weave(story, context);
  context.report.stop_if_failed();

  emit(story, names, context, tree);
  for (const SourceFile& file : context.files) {
    file.for_each_comment([&](std::uint32_t line, std::string_view text, bool alone) {
      tree.comments.push_back({{static_cast<std::uint32_t>(tree.files.size()), line}, tree.arena.keep(text), alone});
    });
    tree.files.push_back(file.name());
  }
  return {std::move(tree), context.report.diagnostics()};
}

CompiledJson compile_text(std::string_view source, const std::filesystem::path& name, const CompileOptions& options) {
  compiler::Compiled compiled = compiler::compile(source, name, options);
  return {story::write_json(compiled.tree, options.limits), std::move(compiled.warnings)};
}

CompiledJson compile_file(const std::filesystem::path& path, const CompileOptions& options) {
  return compile_text(story::read_file(path, options.limits), path, options);
}

}  // namespace troupe
