// The C API: any calls in any order, with arguments that may be null, out of range, stale or of the wrong type.
// A call that fails must say why, and each resource must be destroyed once.

#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <fuzzer/FuzzedDataProvider.h>

#include <troupe/troupe.h>

namespace {

constexpr const char* source = R"(
EXTERNAL forge(what)
EXTERNAL inside(box)
EXTERNAL chime(what)
EXTERNAL ask(what)
LIST pack = (rope), lantern
VAR gold = 3
VAR box = 0
#@local
VAR mine = "a"
-> inn(1)
=== inn(guest)
{guest} has {gold}, {pack} and {mine}. #scene
~ chime(guest)
+ [Forge]
  ~ box = forge(guest)
+ {gold > 0} [Look] {inside(box)}
* [Ask]
  ~ mine = ask(box)
+ [Leave] -> END
- -> inn(box)
=== aside
Aside.
->->
=== function twice(number)
~ return number + number
)";

constexpr std::array names = {"gold", "box",   "mine",  "pack", "pack.rope", "lantern",
                              "inn",  "aside", "twice", "Box",  ""};

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// A box is a copy of any value, which may hold other boxes.
troupe_value* box_of(const troupe_value* content) {
  troupe_value* box = troupe_value_new();
  troupe_value_set(box, content);
  return box;
}

troupe_value* content_of(void* box) { return static_cast<troupe_value*>(box); }

constexpr troupe_kind boxes{
    .size = sizeof(troupe_kind),
    .name = "Box",
    .destroy = [](void*, void* box) { troupe_value_free(content_of(box)); },
    .save_key = [](void*, void* box, int64_t, troupe_value* key) { return troupe_value_set(key, content_of(box)); },
    .resolve = [](void*, const troupe_value* key, int64_t, void** box) -> troupe_code {
      *box = box_of(key);
      return TROUPE_OK;
    },
    .handles = [](void*, void* box, troupe_visitor* visitor) { return troupe_visit(visitor, content_of(box)); }};

troupe_code forge(void* /*user*/, troupe_call* call, troupe_value* result) {
  return troupe_registry_mint(troupe_call_registry(call, "Box"), box_of(troupe_call_argument(call, 0)), result);
}

troupe_code inside(void* /*user*/, troupe_call* call, troupe_value* result) {
  return troupe_value_set(result, content_of(troupe_call_resource(call, 0)));
}

void require(bool holds) {
  if (!holds) std::abort();
}

const troupe_story* story() {
  static const Owned<troupe_story> loaded = [] {
    troupe_story* made = nullptr;
    require(troupe_story_from_source(source, TROUPE_TO_NUL, "inn.ink", nullptr, &made) == TROUPE_OK);
    return Owned<troupe_story>(made, troupe_story_free);
  }();
  return loaded.get();
}

troupe_runtime* shared_runtime() {
  static troupe_runtime* const runtime = [] {
    const troupe_runtime_options options{.size = sizeof options, .threads = 1, .on_error = [](void*, const char*) {}};
    troupe_runtime* made = nullptr;
    require(troupe_runtime_new(&options, &made) == TROUPE_OK);
    return made;
  }();
  return runtime;
}

class Game {
public:
  Game(const std::uint8_t* data, std::size_t size) : input_(data, size) {
    while (values_.size() < 4) values_.emplace_back(troupe_value_new(), troupe_value_free);
    troupe_builder* builder = nullptr;
    require(troupe_builder_new(story(), &builder) == TROUPE_OK);
    troupe_builder_seed(builder, 1);
    troupe_builder_limit(builder, TROUPE_LIMIT_STRING_BYTES, 10'000);
    troupe_builder_kind(builder, &boxes);
    for (troupe_binding binding :
         {troupe_binding{.name = "forge", .type = TROUPE_ACTION, .function = forge, .kinds = "Box"},
          {.name = "inside", .type = TROUPE_QUERY, .function = inside, .parameters = "Box"},
          {.name = "chime", .type = TROUPE_CUE},
          {.name = "ask", .type = TROUPE_ASYNC}}) {
      binding.size = sizeof binding;
      troupe_builder_bind(builder, &binding);
    }
    const bool threaded = below(8) == 7;
    if (threaded && below(2) == 1) troupe_builder_lockstep(builder);
    require(troupe_world_start(builder, threaded ? shared_runtime() : nullptr, &world_) == TROUPE_OK);
    troupe_builder_free(builder);
    troupe_flow_id first = 0;
    require(troupe_world_spawn(world_, nullptr, &first) == TROUPE_OK);
  }
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  ~Game() { troupe_world_free(world_); }

  void play() {
    for (int calls = 0; calls < 40 && input_.remaining_bytes() > 0; ++calls) {
      troupe_error_clear();
      const troupe_code code =
          std::invoke(input_.PickValueInArray({&Game::edit_value, &Game::step, &Game::manage}), this);
      require(code == TROUPE_OK || (troupe_error_code() == code && *troupe_error_message() != '\0'));
      read_something();
    }
  }

private:
  std::size_t below(std::size_t count) { return input_.ConsumeIntegralInRange<std::size_t>(0, count - 1); }
  template <class T>
  T* or_null(T* pointer) {
    return below(32) == 31 ? nullptr : pointer;
  }

  troupe_world* world() { return or_null(world_); }
  troupe_turn* turn() { return or_null(turn_.get()); }
  troupe_value* value() { return or_null(values_[below(values_.size())].get()); }
  troupe_flow_id flow() { return (below(4) + 1) % 4; }
  troupe_pace pace() { return static_cast<troupe_pace>(below(4)); }
  troupe_future* when() { return below(16) == 15 ? TROUPE_NO_WAIT : TROUPE_WAIT; }
  const char* text() { return or_null(texts_.emplace_back(new auto(input_.ConsumeRandomLengthString(200)))->c_str()); }
  const char* name() { return below(8) == 7 ? text() : names[below(names.size())]; }

  /// It may be a view into the value that the call changes.
  const troupe_value* argument() {
    const troupe_value* whole = value();
    return below(4) == 3 ? troupe_value_item(whole, below(3)) : whole;
  }

  troupe_turn_id turn_id() {
    troupe_turn_id id = troupe_turn_id_of(turn_.get());
    if (below(16) == 15) id = {flow(), below(4), id.era + below(2)};
    return id;
  }

  troupe_code edit_value() {
    const std::array<const char*, 2> items{name(), name()};
    switch (below(17)) {
    case 0: return troupe_value_set(value(), argument());
    case 1: return troupe_value_set_int(value(), input_.ConsumeIntegral<std::int32_t>());
    case 2: return troupe_value_set_float(value(), input_.ConsumeFloatingPoint<float>());
    case 3: return troupe_value_set_string(value(), text(), TROUPE_TO_NUL);
    case 4: return troupe_value_set_string(value(), troupe_value_string(value(), nullptr), TROUPE_TO_NUL);
    case 5: return troupe_value_set_list(value(), or_null(items.data()), below(items.size() + 1));
    case 6: return troupe_value_set_divert(value(), name());
    case 7: return troupe_value_set_handle(value(), name(), troupe_value_handle_id(value()) + below(2));
    case 8: return below(2) == 0 ? troupe_value_set_array(value()) : troupe_value_set_map(value());
    case 9: return troupe_value_set_record(value(), name());
    case 10: return troupe_value_set_closure(value(), name());
    case 11: return troupe_value_set_json(value(), text(), TROUPE_TO_NUL);
    case 12: return troupe_value_append(value(), argument());
    case 13: return troupe_value_put(value(), argument(), argument());
    case 14: return troupe_value_keys(value(), value());
    case 15: return troupe_value_to_string(value(), value());
    default: return troupe_value_to_json(value(), value());
    }
  }

  troupe_code step() {
    switch (below(12)) {
    case 0: return troupe_flow_advance(world(), flow(), pace(), turn(), when());
    case 1: return troupe_flow_choose(world(), turn_id(), below(5), pace(), turn(), when());
    case 2: return troupe_flow_jump(world(), flow(), name(), value(), pace(), turn(), when());
    case 3: return troupe_flow_interrupt(world(), flow(), name(), value(), pace(), turn(), when());
    case 4: return troupe_flow_call(world(), flow(), name(), value(), value(), turn(), when());
    case 5: return troupe_flow_resolve(world(), turn_id(), argument(), pace(), turn(), when());
    case 6: return troupe_flow_fail(world(), turn_id(), text(), turn(), when());
    case 7: return troupe_flow_cancel(world(), turn_id(), turn(), when());
    case 8: return troupe_flow_last_turn(world(), flow(), turn(), when());
    case 9: return troupe_tick_choose(or_null(tick_.get()), turn_id(), below(5));
    case 10: return troupe_tick_jump(or_null(tick_.get()), flow(), name(), value());
    default: return troupe_world_tick(world(), or_null(tick_.get()), pace(), when());
    }
  }

  troupe_code manage() {
    std::size_t size = 0;
    const char* const saved = troupe_save_data(save_.get(), &size);
    if (below(16) == 15) size /= 2;
    const troupe_spawn_options spawn{.size = below(16) == 15 ? below(sizeof spawn) : sizeof spawn,
                                     .knot = below(2) == 1 ? name() : nullptr,
                                     .arguments = below(2) == 1 ? value() : nullptr,
                                     .locals = below(4) == 3 ? value() : nullptr,
                                     .key = below(4) == 3 ? name() : nullptr};
    troupe_flow_id spawned = 0;
    switch (below(14)) {
    case 0: return troupe_world_spawn(world(), or_null(&spawn), or_null(&spawned));
    case 1: return troupe_flow_reset(world(), flow(), or_null(&spawn), when());
    case 2: return troupe_flow_despawn(world(), flow(), when());
    case 3: return troupe_variable_get(world(), flow(), name(), value(), when());
    case 4: return troupe_variable_set(world(), flow(), name(), argument(), when());
    case 5: return troupe_variable_add(world(), flow(), name(), argument(), value(), when());
    case 6: return troupe_variables_get(world(), flow(), value(), when());
    case 7: return troupe_variables_set(world(), flow(), value(), when());
    case 8: return troupe_world_collect(world(), when());
    case 9: return troupe_world_save(world(), or_null(save_.get()), when());
    case 10: return troupe_flow_save(world(), flow(), or_null(save_.get()), when());
    case 11: return troupe_world_load(world(), saved, size, nullptr, or_null(report_.get()), when());
    case 12: return troupe_flow_load(world(), flow(), saved, size, nullptr, or_null(report_.get()), when());
    default: return troupe_world_reload(world(), or_null(story()), nullptr, or_null(report_.get()), when());
    }
  }

  void read_something() {
    const std::size_t index = below(4);
    std::size_t size = 0;
    const auto is_whole = [&](const char* view) { return view == nullptr || view[size] == '\0'; };
    const troupe_turn* turn = below(8) == 7 ? troupe_tick_turn(tick_.get(), index) : turn_.get();
    require(is_whole(troupe_turn_line(turn, index, &size)));
    require(is_whole(troupe_turn_line_tag(turn, index, 0, &size)));
    require(is_whole(troupe_turn_choice(turn, index, &size)));
    require(is_whole(troupe_turn_async_name(turn, &size)));
    require(is_whole(troupe_value_name(troupe_turn_cue_argument(turn, index, 0), &size)));
    require(is_whole(troupe_value_list_item(values_[index].get(), 0, &size)));
    require(index < troupe_report_flow_count(report_.get()) || troupe_report_flow(report_.get(), index) == 0);
  }

  FuzzedDataProvider input_;
  std::vector<std::unique_ptr<std::string>> texts_;
  std::vector<Owned<troupe_value>> values_;
  Owned<troupe_turn> turn_{troupe_turn_new(), troupe_turn_free};
  Owned<troupe_tick> tick_{troupe_tick_new(), troupe_tick_free};
  Owned<troupe_save> save_{troupe_save_new(), troupe_save_free};
  Owned<troupe_report> report_{troupe_report_new(), troupe_report_free};
  troupe_world* world_ = nullptr;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Game(data, size).play();
  return 0;
}
