// From a save's text to a `SaveState`.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>
#include <troupe/save_state.hpp>

#include "save/cues.hpp"
#include "save/field.hpp"
#include "save/format.hpp"
#include "save/parsed_save.hpp"
#include "save/plain_value.hpp"
#include "save/suspended_flow.hpp"

namespace troupe::save {
namespace {

class SaveStateReader {
public:
  explicit SaveStateReader(const Field& top) : top_(top) {}

  void read(const Field& saved, SaveState& state) const {
    Members members(*this, saved);
    state.omitted.clear();
    const auto omissible = [&](std::string_view name, auto& member) {
      if (!members.may(name, member)) state.omitted.emplace(name);
    };
    if (!members.may("version", state.version)) read(top_["version"], state.version);
    omissible("globals", state.globals);
    omissible("global_ids", state.global_ids);
    omissible("visits", state.visits);
    omissible("turns", state.turns);
    omissible("turn_index", state.turn_index);
    omissible("rng_seed", state.rng_seed);
    omissible("previous_random", state.previous_random);
    omissible("spawned", state.spawned);
    omissible("flows", state.flows);
    members.may("suspended", state.suspended);
    members.may("flow", state.flow);
    members.may("cues", state.cues);
    members.may("handles", state.handles);
    members.may("carried", state.carried);
    bool raw_bytes = false;  // It depends on the strings, so the writer works it out again.
    members.may("raw_bytes", raw_bytes);
    state.other = members.rest();
    if (state.globals.empty()) return;
    saved.each_member_in("globals", [&](std::string_view name, const Field& value) {
      if (is_void(value)) state.void_globals.emplace(name);
    });
  }

private:
  /// Reads an object's members by name, and keeps track of those that are left.
  class Members {
  public:
    Members(const SaveStateReader& reader, const Field& object) : reader_(reader), object_(object) {}

    void must(std::string_view name, auto& member) {
      taken_.push_back(name);
      reader_.read(object_[name], member);
    }

    /// Whether it is there. Null is as good as left out.
    bool may(std::string_view name, auto& member) {
      taken_.push_back(name);
      const auto found = object_.find(name);
      if (!found || found->is(Field::Kind::null)) return false;
      reader_.read(*found, member);
      return true;
    }

    [[nodiscard]] boost::json::object rest() const {
      boost::json::object rest;
      object_.each_member([&](std::string_view name, const Field& member) {
        if (std::ranges::count(taken_, name) == 0) rest[name] = member.json().to_value();
      });
      return rest;
    }

  private:
    const SaveStateReader& reader_;
    const Field& object_;
    boost::container::small_vector<std::string_view, 16> taken_;
  };

  static bool is_void(const Field& saved) { return saved.is(Field::Kind::string) && saved.text() == "Void"; }

  static void read(const Field& saved, bool& flag) { flag = saved.boolean(); }
  static void read(const Field& saved, std::string& text) { text = saved.text(); }
  static void read(const Field& saved, Status& status) { status = read_status(saved); }
  static void read(const Field& saved, FlowId& id) { id = FlowId{saved.number<std::uint64_t>()}; }
  static void read(const Field& saved, boost::json::value& json) { json = saved.json().to_value(); }
  void read(const Field& saved, Value& value) const { value = read_plain(saved, top_); }

  template <std::integral T>
  static void read(const Field& saved, T& number) {
    number = saved.number<T>();
  }

  static void read(const Field& saved, DefinitionId& id) {
    const auto parsed = DefinitionId::parse(saved.text());
    saved.require(parsed.has_value(), "must be an id such as $01_3a1e91fc923848");
    id = *parsed;
  }

  static void read(const Field& saved, boost::json::array& items) {
    saved.each([&](const Field& item) { items.push_back(item.json().to_value()); });
  }

  template <class T>
  void read(const Field& saved, std::optional<T>& member) const {
    read(saved, member.emplace());
  }

  template <class T>
  void read(const Field& saved, std::vector<T>& items) const {
    items.reserve(saved.size());
    saved.each([&](const Field& item) { read(item, items.emplace_back()); });
  }

  template <class T>
  void read(const Field& saved, std::map<std::string, T>& named) const {
    saved.each_member([&](std::string_view name, const Field& member) { read(member, named[std::string(name)]); });
  }

  void read(const Field& saved, SavedValue& value) const {
    const bool typed = saved.is(Field::Kind::object) && saved.members().size() == 1;
    const std::string_view type = typed ? saved.members().front().key() : "";
    if (is_void(saved)) {
      value = SavedVoid{};
    } else if (type == "Tag") {
      value = SavedTag{std::string(saved[type].text())};
    } else if (type == "VariablePointer") {
      value = SavedRef{std::string(saved[type].text())};
    } else if (type == "TempPointer") {
      const Field pointer = saved[type];
      value = SavedRef{std::string(pointer["name"].text()), pointer["frame"].number<std::uint32_t>()};
    } else {
      value = read_plain(saved, top_);
    }
  }

  static void read(const Field& saved, std::vector<SaidEntry>& said) {
    saved.each([&](const Field& entry) {
      entry.each_member([&](std::string_view kind, const Field& text) {
        said.push_back({static_cast<SaidEntry::Kind>(text.word_among(kind, said_names)), std::string(text.text())});
      });
    });
  }

  void read(const Field& saved, VisitEntry& entry) const {
    Members members(*this, saved);
    members.must("id", entry.id);
    members.may("path", entry.path);
    members.must("count", entry.count);
    entry.other = members.rest();
  }

  void read(const Field& saved, SavedFrame& frame) const {
    Members members(*this, saved);
    members.must("temporaries", frame.temporaries);
    members.may("call", frame.call);
    members.may("text_start", frame.text_start);
    members.may("shared_text", frame.shared_text);
    frame.other = members.rest();
  }

  void read(const Field& saved, SavedChoice& choice) const {
    Members members(*this, saved);
    members.must("at", choice.at);
    members.must("text", choice.text);
    members.may("tags", choice.tags);
    members.may("visits", choice.visits);
    members.may("withdrawn", choice.withdrawn);
    members.may("stack", choice.stack);
    members.may("fork", choice.fork);
    members.may("fork_depth", choice.fork_depth);
    members.may("unchecked", choice.unchecked);
    choice.other = members.rest();
  }

  void read(const Field& saved, SavedThread& thread) const {
    Members members(*this, saved);
    members.must("at", thread.at);
    members.may("stack", thread.stack);
    thread.other = members.rest();
  }

  void read(const Field& saved, SavedPosition& position) const {
    Members members(*this, saved);
    position.entering = members.may("entering", position.at);
    if (!position.entering) members.must("at", position.at);
    members.may("stack", position.stack);
    members.may("threads", position.threads);
    members.may("operands", position.operands);
    position.other = members.rest();
  }

  void read(const Field& saved, SuspendedFlow& suspended) const {
    Members members(*this, saved);
    members.must("choices", suspended.choices);
    members.may("stale", suspended.stale);
    members.may("position", suspended.position);
    members.may("stacks", suspended.stacks);
    suspended.other = members.rest();
  }

  void read(const Field& saved, SavedWake& wake) const {
    Members members(*this, saved);
    members.must("condition", wake.condition);
    members.may("knot", wake.knot);
    members.may("every_time", wake.every_time);
    members.may("spent", wake.spent);
    wake.other = members.rest();
  }

  void read(const Field& saved, InterruptedPlace& place) const {
    Members members(*this, saved);
    members.must("status", place.status);
    members.may("suspended", place.suspended);
    place.other = members.rest();
  }

  void read(const Field& saved, FlowHeader& flow) const {
    Members members(*this, saved);
    members.must("id", flow.id);
    members.may("key", flow.key);
    members.must("turn", flow.turn);
    members.must("status", flow.status);
    members.must("said", flow.said);
    members.may("wake", flow.wake);
    members.may("by_line", flow.by_line);
    members.may("interrupted", flow.interrupted);
    flow.other = members.rest();
  }

  void read(const Field& saved, SavedCue& cue) const { cue = read_cue(saved, top_); }

  void read(const Field& saved, HandleEntry& entry) const {
    Members members(*this, saved);
    members.must("id", entry.id);
    members.must("key", entry.key);
    entry.other = members.rest();
  }

  void read(const Field& saved, CarriedState& carried) const {
    Members members(*this, saved);
    members.may("globals", carried.globals);
    members.may("global_ids", carried.global_ids);
    members.may("stand_ins", carried.stand_ins);
    members.may("places", carried.places);
    carried.other = members.rest();
  }

  const Field& top_;
};

}  // namespace
}  // namespace troupe::save

namespace troupe {

SaveState read_save_state(std::string_view text, const LoadLimits& limits) {
  const save::ParsedSave parsed(text, limits, Limits{}.collection_depth);
  if (parsed.is_inks()) {
    throw Error(ErrorCode::BadSave,
                "the save is of C# ink or inkjs, which means nothing without its story; "
                "load it into that story and save it again first");
  }
  SaveState state;
  save::SaveStateReader(parsed.top()).read(parsed.top(), state);
  return state;
}

}  // namespace troupe
