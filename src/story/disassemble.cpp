#include "story/disassemble.hpp"

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace troupe::story {
namespace {

class Disassembler {
public:
  explicit Disassembler(const Program& program) : program_(program), counters_{"turns", "seed", "previous random"} {
    counters_.resize(program.counter_count);
    for (ContainerId id = 0; id < program.layout.size(); ++id) {
      if (program.containers[id].visits != none)
        counters_[program.containers[id].visits] = "visits of " + program.layout.path(id);
    }
  }

  [[nodiscard]] std::string run() const {
    std::string listing;
    ContainerId scope = none;
    SourceLine line;
    for (Address address = 0; address < program_.code.size(); ++address) {
      const Spot origin = program_.origin(address);
      if (std::exchange(scope, program_.layout[origin.container].scope) != program_.layout[origin.container].scope)
        listing += scope == 0 ? "== (top)\n" : fmt::format("== {}\n", program_.layout.path(scope));
      std::string remarks = effects(traits_of(program_.code[address].op));
      const SourceLine here = program_.line_of(origin);
      if (std::exchange(line, here) != here && here.line != 0)
        remarks += fmt::format("{}{}:{}", remarks.empty() ? "" : ", ", program_.tree.files[here.file], here.line);
      const std::string text = fmt::format("{:>6}  {}", address, spell(program_.code[address]));
      listing += remarks.empty() ? text + '\n' : fmt::format("{:<56} ; {}\n", text, remarks);
    }
    return listing;
  }

private:
  [[nodiscard]] std::string spell(const Instruction& instruction) const {
    const OpTraits& traits = traits_of(instruction.op);
    std::string text(traits.name);
    for (const std::string& part : {operand(traits.a, instruction.a), operand(traits.b, instruction.b)}) {
      if (!part.empty()) text = fmt::format("{:<14} {}", text, part);
    }
    return text;
  }

  [[nodiscard]] std::string operand(Operand kind, std::uint32_t value) const {
    constexpr std::array<std::string_view, 4> divert_kinds{"divert", "function", "tunnel", "external"};
    switch (kind) {
    case Operand::Unused:
    case Operand::Slot: break;
    case Operand::Int: return std::to_string(static_cast<std::int32_t>(value));
    case Operand::Bool: return value != 0 ? "true" : "false";
    case Operand::Float: return fmt::format("{}", std::bit_cast<float>(value));
    case Operand::Literal: return boost::json::serialize(boost::json::string_view(program_.literals[value].text));
    case Operand::List: return list(program_.list_constants[value]);
    case Operand::Global: return value != none ? program_.globals[value] : "";
    case Operand::Temporary: return program_.temporaries[value];
    case Operand::Counter: return counters_[value];
    case Operand::Container: return program_.layout.path(value);
    case Operand::Site: return fmt::format("-> {}", program_.choices[value].target);
    case Operand::External: return std::string(program_.externals[value].name);
    case Operand::Code: return value != none ? fmt::format("-> {}", value) : "";
    case Operand::DivertKind: return std::string(divert_kinds[value]);
    }
    return {};
  }

  [[nodiscard]] std::string list(const ListConstant& constant) const {
    std::vector<std::string> names;
    names.reserve(constant.items.size());
    for (const ItemId item : constant.items) names.push_back(program_.lists.full_name(item));
    return fmt::format("({})", fmt::join(names, ", "));
  }

  static std::string effects(const OpTraits& traits) {
    const auto verb = [](Touches what, std::string_view word) {
      return what == Touches::Nothing ? "" : fmt::format("{}{}", what == Touches::Referent ? "may " : "", word);
    };
    const std::string reads = verb(traits.reads, "read");
    const std::string writes = verb(traits.writes, "write");
    return reads + (reads.empty() || writes.empty() ? "" : ", ") + writes;
  }

  const Program& program_;
  std::vector<std::string> counters_;
};

}  // namespace

std::string disassemble(const Program& program) { return Disassembler(program).run(); }

}  // namespace troupe::story
