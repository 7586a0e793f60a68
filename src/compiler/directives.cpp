#include "compiler/directives.hpp"

#include <algorithm>

#include "compiler/walk.hpp"

namespace troupe::compiler {
namespace {

using story::Annotation;

bool is_directive(const Item& item) { return item.is<Directive>(); }

bool is_directive_of(Directive::Kind kind, const Item& item) {
  return item.is<Directive>() && std::get<Directive>(item.value).kind == kind;
}

/// A `VAR` or a `LIST`, or null.
const Declaration* global_in(const Item& item) {
  const Declaration* declared = item.node<Declaration>();
  return declared != nullptr && declared->kind <= Declaration::Kind::List ? declared : nullptr;
}

/// How many items at the start are directives or lines of tags.
std::size_t heading_size(Block block) {
  bool in_tag = false;
  const auto body = std::ranges::find_if(block, [&](const Item& item) {
    if (item.is(Command::BeginTag) || item.is(Command::EndTag)) {
      in_tag = item.is(Command::BeginTag);
      return false;
    }
    return !in_tag && !is_directive(item);
  });
  return body - block.begin();
}

class DirectiveReader {
public:
  DirectiveReader(Context& context, story::Directives& out) : context_(context), out_(out) {}

  void read_file(Flow& file) {
    read_module(file.body);
    read_block(file.body, nullptr, file);
    for (Flow* flow : file.children) read_flow(*flow, "");
  }

private:
  [[nodiscard]] bool adjacent(const Item& above, const Item& below) const {
    return context_.line(below.at) <= context_.line(above.at) + 1;
  }

  void read_module(Block& top) {
    const Block heading = top.first(heading_size(top));
    const auto first =
        std::ranges::find_if(heading, [](const Item& item) { return is_directive_of(Directive::Kind::Module, item); });
    if (first == heading.end()) return;
    module_ = std::get<Directive>(first->value).argument;

    auto next = first + 1;
    for (; next != heading.end() && is_directive_of(Directive::Kind::Was, *next) && adjacent(next[-1], *next); ++next) {
      // Several files may make up one module.
      auto module = std::ranges::find(out_.modules, module_, &Annotation::name);
      apply(*next, module != out_.modules.end() ? *module : out_.modules.emplace_back(Annotation{module_}));
    }
    top = {top.begin(), std::move(next, top.end(), first)};
  }

  void read_flow(Flow& flow, const std::string& prefix) {
    Annotation annotation{prefix + std::string(flow.name.text), module_};
    const bool only_directives = !flow.body.empty() && std::ranges::all_of(flow.body, is_directive);
    if (only_directives && !flow.children.empty() && flow.children.front()->parameters.empty()) {
      context_.report.warning(flow.body.front().at,
                              "in Inky this is a plain tag, which stops '{0}' from going on into its first stitch; "
                              "add '-> {1}' under it",
                              flow.name.text, flow.children.front()->name.text);
    }
    read_block(flow.body, &annotation, flow);
    const std::string inner_prefix = annotation.name + '.';
    keep(std::move(annotation), out_.knots);
    for (Flow* stitch : flow.children) read_flow(*stitch, inner_prefix);
  }

  /// `owner` is the knot or stitch that the block is the body of, if it is one.
  void read_block(Block& block, Annotation* owner, const Flow& flow) {
    const std::size_t heading = owner != nullptr ? heading_size(block) : 0;
    std::size_t unclaimed = 0;
    const auto claim = [&](std::size_t end, Annotation* annotation) {
      for (; unclaimed < end; ++unclaimed) {
        if (!is_directive(block[unclaimed])) continue;
        apply_or_refuse(block[unclaimed],
                        annotation != nullptr ? annotation
                        : unclaimed < heading ? owner
                                              : nullptr,
                        flow);
      }
    };

    for (std::size_t index = 0; index < block.size(); ++index) {
      for_each_block(block[index], [&](Block& inner) { read_block(inner, nullptr, flow); });
      const Declaration* global = global_in(block[index]);
      if (global == nullptr) continue;
      // At the top of a knot, a blank line parts the knot's directives from the variable's.
      std::size_t first = index;
      while (first > 0 && is_directive(block[first - 1]) &&
             (first > heading || adjacent(block[first - 1], block[first]))) {
        --first;
      }
      claim(first, nullptr);
      Annotation annotation{std::string(global->name.text), module_};
      claim(index, &annotation);
      keep(std::move(annotation), out_.variables);
    }
    claim(block.size(), nullptr);
    block = {block.begin(), std::remove_if(block.begin(), block.end(), is_directive)};
  }

  void apply_or_refuse(const Item& item, Annotation* annotation, const Flow& flow) {
    if (is_directive_of(Directive::Kind::Module, item)) {
      context_.report.error(item.at, "#@module goes once, at the top of a file, with only tags and comments above it");
    } else if (annotation == nullptr) {
      context_.report.error(item.at,
                            "this directive applies to nothing; put it right above a VAR or LIST, or right under the "
                            "header of a knot or stitch");
    } else {
      apply(item, *annotation);
      if (!flow.function) return;
      context_.report.warning(item.at,
                              "in Inky this is a plain tag, which '{}' adds to every line or choice that calls "
                              "it; remove it, and have the host give the scope or the former name",
                              flow.name.text);
    }
  }

  void apply(const Item& item, Annotation& annotation) {
    const auto& directive = std::get<Directive>(item.value);
    if (directive.kind == Directive::Kind::Was) {
      annotation.former.emplace_back(directive.argument);
      return;
    }
    const Scope scope = directive.kind == Directive::Kind::Local ? Scope::Local : Scope::World;
    if (annotation.scope.value_or(scope) != scope) {
      context_.report.error(item.at, "'{}' cannot be both #@local and #@world; remove one", annotation.name);
    }
    annotation.scope = scope;
  }

  static void keep(Annotation annotation, std::vector<Annotation>& group) {
    if (annotation.scope || !annotation.module.empty() || !annotation.former.empty())
      group.push_back(std::move(annotation));
  }

  Context& context_;
  story::Directives& out_;
  std::string module_;
};

}  // namespace

void take_directives(Flow& file, Context& context, story::Directives& out) {
  DirectiveReader(context, out).read_file(file);
}

}  // namespace troupe::compiler
