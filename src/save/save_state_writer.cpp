// From a `SaveState` to a save's text. Members come in the order that a running story writes them.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <troupe/handle.hpp>
#include <troupe/save_state.hpp>

#include "save/cues.hpp"
#include "save/format.hpp"
#include "save/json_text.hpp"
#include "save/plain_value.hpp"
#include "story/utf8.hpp"

namespace troupe::save {
namespace {

class SaveStateWriter {
public:
  explicit SaveStateWriter(const SaveState& top) {
    index_places(top.other);
    write(top);
  }

  Save take() {
    if (story::utf8_length(out_.view()) != out_.view().size()) {
      out_.truncate(out_.view().size() - 1);
      out_ << R"(,"raw_bytes":true})";
    }
    Save save{out_.take()};
    for (const auto& [kind, id] : tokens_) save.tokens.emplace_back(detail::kind_name(kind), id);
    return save;
  }

private:
  /// An id says which module a place is in, and its name does not. So a place that came with an id goes back under it.
  void index_places(const boost::json::object& top) {
    for (const std::string_view name : place_tables) {
      const boost::json::value* table = top.if_contains(name);
      if (table == nullptr || !table->is_object()) continue;
      for (const auto& place : table->get_object()) {
        if (place.value().is_string()) ids_by_path_.emplace(place.value().get_string(), place.key());
      }
    }
  }

  void key(std::string_view name) { out_.next().string(name) << ":"; }

  void member(std::string_view name, const auto& value) {
    key(name);
    write(value);
  }

  /// A member that is left out when it is empty, false or missing.
  template <class T>
  void optional(std::string_view name, const T& value) {
    if (value != T()) member(name, value);
  }

  void close(const boost::json::object& other) {
    for (const auto& entry : other) member(entry.key(), entry.value());
    out_ << "}";
  }

  void write(bool flag) { out_ << (flag ? "true" : "false"); }
  void write(std::integral auto number) { out_.number(number); }
  void write(const std::string& text) { out_.string(text); }
  void write(DefinitionId id) { out_ << "\"" << to_string(id) << "\""; }
  void write(const boost::json::value& json) { out_ << boost::json::serialize(json); }

  template <class T>
  void write(const std::optional<T>& value) {
    write(*value);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    out_ << "[";
    for (const T& item : items) {
      out_.next();
      write(item);
    }
    out_ << "]";
  }

  template <class T>
  void write(const std::map<std::string, T>& named) {
    out_ << "{";
    for (const auto& [name, value] : named) member(name, value);
    out_ << "}";
  }

  template <class T>
  void write_by_id(const std::vector<T>& items, const auto& id_of) {
    std::vector<const T*> sorted;
    sorted.reserve(items.size());
    for (const T& item : items) sorted.push_back(&item);
    std::ranges::stable_sort(sorted, {}, [&](const T* item) { return id_of(*item); });
    out_ << "[";
    for (const T* item : sorted) {
      out_.next();
      write(*item);
    }
    out_ << "]";
  }

  void write(const std::vector<VisitEntry>& counts) {
    write_by_id(counts, [](const VisitEntry& count) { return count.id; });
  }

  void write(const std::vector<SaveState>& flows) {
    write_by_id(flows, [](const SaveState& state) { return state.flow ? state.flow->id : FlowId{}; });
  }

  void write(const Value& value) {
    const boost::json::value plain = write_plain(value);
    note_tokens(plain);
    write_with_ids(plain);
  }

  /// The names of members in a value are the format's and never the host's, so they tell where the places are.
  void write_with_ids(const boost::json::value& plain, std::string_view under = {}) {
    if (const auto* object = plain.if_object()) {
      out_ << "{";
      for (const auto& entry : *object) {
        key(entry.key());
        write_with_ids(entry.value(), entry.key());
      }
      out_ << "}";
    } else if (const auto* array = plain.if_array()) {
      out_ << "[";
      for (const boost::json::value& item : *array) {
        out_.next();
        write_with_ids(item);
      }
      out_ << "]";
    } else if (const double* real = plain.if_double()) {
      (void)(*real == 0 && std::signbit(*real) ? out_ << "-0.0" : out_.number(*real));
    } else if (under == "DivertTarget" || under == "function") {
      const std::string_view path = plain.get_string();
      const auto id = ids_by_path_.find(path);
      out_.string(id != ids_by_path_.end() ? id->second : path);
    } else {
      write(plain);
    }
  }

  void note_tokens(const boost::json::value& json) {
    if (const auto* array = json.if_array()) {
      for (const boost::json::value& item : *array) note_tokens(item);
    } else if (const auto* object = json.if_object()) {
      for (const auto& entry : *object) {
        if (entry.key() == "Handle" && entry.value().is_object()) note_token(entry.value().get_object());
        note_tokens(entry.value());
      }
    }
  }

  void note_token(const boost::json::object& handle) {
    const boost::json::value* kind = handle.if_contains("kind");
    const boost::json::value* id = handle.if_contains("id");
    if (kind == nullptr || id == nullptr || !kind->is_string()) return;
    boost::json::error_code error;
    const auto number = id->to_number<std::uint64_t>(error);
    if (!error) tokens_.emplace(detail::kind_id(kind->get_string()), number);
  }

  void write(const SavedValue& value) {
    std::visit([this](const auto& held) { this->write(held); }, value);
  }

  void write(SavedVoid /*nothing*/) { out_ << R"("Void")"; }
  void write(const SavedTag& tag) { (out_ << R"({"Tag":)").string(tag.text) << "}"; }

  void write(const SavedRef& ref) {
    if (ref.frame) {
      ((out_ << R"({"TempPointer":{"name":)").string(ref.name) << R"(,"frame":)").number(*ref.frame) << "}}";
    } else {
      (out_ << R"({"VariablePointer":)").string(ref.name) << "}";
    }
  }

  void write(const SaidEntry& said) {
    out_ << "{";
    member(said_names.at(static_cast<std::size_t>(said.kind)), said.text);
    out_ << "}";
  }

  void write(const VisitEntry& entry) {
    out_ << "{";
    member("id", entry.id);
    optional("path", entry.path);
    member("count", entry.count);
    close(entry.other);
  }

  void write(const SavedFrame& frame) {
    out_ << "{";
    member("temporaries", frame.temporaries);
    optional("call", frame.call);
    optional("text_start", frame.text_start);
    optional("shared_text", frame.shared_text);
    close(frame.other);
  }

  void write(const SavedChoice& choice) {
    out_ << "{";
    member("at", choice.at);
    member("text", choice.text);
    optional("tags", choice.tags);
    optional("visits", choice.visits);
    optional("withdrawn", choice.withdrawn);
    optional("stack", choice.stack);
    optional("fork", choice.fork);
    optional("fork_depth", choice.fork_depth);
    optional("unchecked", choice.unchecked);
    close(choice.other);
  }

  void write(const SavedThread& thread) {
    out_ << "{";
    member("at", thread.at);
    optional("stack", thread.stack);
    close(thread.other);
  }

  void write(const SavedPosition& position) {
    out_ << "{";
    member(position.entering ? "entering" : "at", position.at);
    optional("stack", position.stack);
    member("threads", position.threads);
    member("operands", position.operands);
    close(position.other);
  }

  void write(const SuspendedFlow& suspended) {
    out_ << "{";
    member("choices", suspended.choices);
    optional("stale", suspended.stale);
    optional("position", suspended.position);
    optional("stacks", suspended.stacks);
    close(suspended.other);
  }

  void write(const SavedWake& wake) {
    out_ << "{";
    member("condition", wake.condition);
    optional("knot", wake.knot);
    optional("every_time", wake.every_time);
    optional("spent", wake.spent);
    close(wake.other);
  }

  void write(const InterruptedPlace& place) {
    out_ << "{";
    member("status", std::string(to_string(place.status)));
    optional("suspended", place.suspended);
    close(place.other);
  }

  void write(const FlowHeader& flow) {
    out_ << "{";
    member("id", static_cast<std::uint64_t>(flow.id));
    optional("key", flow.key);
    member("turn", flow.turn);
    member("status", std::string(to_string(flow.status)));
    member("said", flow.said);
    optional("wake", flow.wake);
    optional("by_line", flow.by_line);
    optional("interrupted", flow.interrupted);
    close(flow.other);
  }

  void write(const SavedCue& cue) {
    const boost::json::value written = write_cue(cue);
    note_tokens(written);
    write(written);
  }

  void write(const HandleEntry& entry) {
    out_ << "{";
    member("id", entry.id);
    member("key", entry.key);
    close(entry.other);
  }

  /// Its places are those of another story, for which this save's ids mean nothing.
  void write(const CarriedState& carried) {
    auto ids = std::exchange(ids_by_path_, {});
    out_ << "{";
    optional("globals", carried.globals);
    optional("global_ids", carried.global_ids);
    optional("stand_ins", carried.stand_ins);
    if (!carried.places.empty()) {
      const boost::json::value places = carried.places;
      note_tokens(places);
      member("places", places);
    }
    close(carried.other);
    ids_by_path_ = std::move(ids);
  }

  void write_globals(const SaveState& state) {
    key("globals");
    out_ << "{";
    for (const auto& [name, value] : state.globals) {
      if (value.is<Null>() && state.void_globals.contains(name)) {
        member(name, SavedVoid{});
      } else {
        member(name, value);
      }
    }
    out_ << "}";
  }

  void write(const SaveState& state) {
    const auto omissible = [&](const std::string& name, const auto& value) {
      state.omitted.contains(name) ? optional(name, value) : member(name, value);
    };
    out_ << "{";
    member("version", state.version);
    if (!state.globals.empty() || !state.omitted.contains("globals")) write_globals(state);
    omissible("global_ids", state.global_ids);
    omissible("visits", state.visits);
    omissible("turns", state.turns);
    omissible("turn_index", state.turn_index);
    omissible("rng_seed", state.rng_seed);
    omissible("previous_random", state.previous_random);
    optional("carried", state.carried);
    optional("suspended", state.suspended);
    optional("flow", state.flow);
    omissible("spawned", state.spawned);
    omissible("flows", state.flows);
    optional("cues", state.cues);
    optional("handles", state.handles);
    close(state.other);
  }

  JsonText out_;
  std::map<std::string_view, std::string_view> ids_by_path_;
  std::set<std::pair<detail::KindId, std::uint64_t>> tokens_;
};

}  // namespace
}  // namespace troupe::save

namespace troupe {

Save to_save(const SaveState& state) { return save::SaveStateWriter(state).take(); }

}  // namespace troupe
