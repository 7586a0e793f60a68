#include "presenter.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <troupe/json.hpp>

#include "console.hpp"

namespace troupe::cli {
namespace {

std::string paragraph(std::string_view lead, std::string text, const std::vector<std::string>& tags,
                      std::size_t width) {
  for (const std::string& tag : tags) text.append(text.empty() ? "# " : " # ").append(tag);
  return wrapped(lead, harmless(text), width) + '\n';
}

/// A call, as ink spells it.
std::string call_text(const Cue& cue) {
  std::vector<std::string> arguments;
  arguments.reserve(cue.arguments.size());
  for (const Value& argument : cue.arguments)
    arguments.push_back(argument.is<std::string>() ? '"' + to_string(argument) + '"' : to_string(argument));
  return fmt::format("{}({})", cue.name, fmt::join(arguments, ", "));
}

}  // namespace

void Presenter::turn(const Turn& turn) const {
  if (json_) {
    std::string events;
    for (const boost::json::value& event : to_events(turn)) events.append(boost::json::serialize(event)).append("\n");
    return write_out(events);
  }
  const std::size_t width = terminal_width(stdout);
  std::string page;
  auto cue = turn.cues.begin();
  for (std::size_t index = 0; index < turn.lines.size(); ++index) {
    for (; cue != turn.cues.end() && cue->position <= index; ++cue) page += paragraph("~ ", call_text(*cue), {}, width);
    page += paragraph("", turn.lines[index].text, turn.lines[index].tags, width);
  }
  for (; cue != turn.cues.end(); ++cue) page += paragraph("~ ", call_text(*cue), {}, width);
  write_out(page);
  for (const std::string& message : turn.warnings) warning(message);
  if (turn.status == Status::Faulted) error(turn.error);
  if (turn.choices.empty()) return;
  std::string menu = "\n";
  for (const Choice& choice : turn.choices) {
    menu += paragraph(fmt::format("{:>2}. ", choice.pick.index + 1), choice.text, choice.tags, width);
  }
  write_out(menu + '\n');
}

void Presenter::event(const boost::json::value& event) { write_out(boost::json::serialize(event) + '\n'); }

void Presenter::remark(std::string_view kind, std::string_view message) const {
  if (json_) return event(boost::json::object{{kind, message}});
  write_error(fmt::format("{}: {}", kind, message));
}

bool Presenter::prompts() const { return !json_ && is_terminal(stdin); }

void Presenter::prompt() const {
  if (prompts()) write_out("> ");
}

void Presenter::end_prompt() const {
  if (prompts()) write_out("\n");
}

}  // namespace troupe::cli
