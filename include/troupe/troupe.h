#ifndef TROUPE_TROUPE_H
#define TROUPE_TROUPE_H

/// @file
/// Troupe's C API, in C99. docs/engines.md is its guide. These rules hold unless a function says otherwise.
///
/// - Errors. A function that can fail returns a `troupe_code`, and `troupe_error_message` then says why. An *accessor*
///   returns what it reads instead: for a null or wrong argument it gives 0 or NULL, and sets the thread's error too.
///   No exception leaves the library, and neither an exception nor a `longjmp` may leave a callback.
/// - Owners. What a function with a `**` parameter or a name in `_new` gives you is yours, until you pass it to its
///   `_free`, which ignores NULL. Objects may be freed in any order. A `const` pointer that Troupe gives is a *view*:
///   it is valid until the object that it came from changes or is freed, or the callback that got it returns. Troupe
///   copies whatever you pass in. A call that fails sets its `**` output to NULL, and leaves others as they were.
/// - Text. It is UTF-8, and paths are too. Text that Troupe gives ends in a NUL, and `size`, which may be NULL, gets
///   its length in bytes. Text that you give ends in a NUL too, unless it has a `size`.
/// - Structs. Set `size` to the struct's `sizeof`, and whatever you do not use to zero, which is each member's default.
///   Later versions only add members at the end. NULL stands for options that are all defaults.
/// - Threads. Any number of threads may read an object through `const` at once. A call that changes one must have it to
///   itself. The section on each object gives the exceptions.
/// - Times. They are in nanoseconds.

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TROUPE_C_BUILDING)
#define TROUPE_API __declspec(dllexport)
#elif defined(__ELF__) && defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 6
#define TROUPE_API __attribute__((visibility("default"), noplt))  // Reading a turn is many short calls.
#elif defined(__GNUC__) && !defined(_WIN32)
#define TROUPE_API __attribute__((visibility("default")))
#else
#define TROUPE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming, performance-no-int-to-ptr): this is C.

typedef struct troupe_builder troupe_builder;
typedef struct troupe_call troupe_call;
typedef struct troupe_future troupe_future;
typedef struct troupe_loop troupe_loop;
typedef struct troupe_registry troupe_registry;
typedef struct troupe_report troupe_report;
typedef struct troupe_runtime troupe_runtime;
typedef struct troupe_save troupe_save;
typedef struct troupe_story troupe_story;
typedef struct troupe_tick troupe_tick;
typedef struct troupe_turn troupe_turn;
typedef struct troupe_value troupe_value;
typedef struct troupe_visitor troupe_visitor;
typedef struct troupe_world troupe_world;

/// As a `size`: the text ends at its first NUL.
#define TROUPE_TO_NUL SIZE_MAX
/// As a timeout or a budget: no limit.
#define TROUPE_FOREVER INT64_MAX

/// Frees the `user` pointer that came with a callback. Troupe calls it once, on any thread, when nothing can call that
/// callback any more; or at once, if it refuses the callback. It may be NULL.
typedef void (*troupe_release_fn)(void* user);

/// @name The library, and errors
/// Any thread may call these.
/// @{

typedef int32_t troupe_code;
enum {
  TROUPE_OK = 0,
  TROUPE_IO = 1,                ///< A file could not be read or written.
  TROUPE_BAD_STORY = 2,         ///< The source or JSON is not a story that this version plays.
  TROUPE_BAD_SAVE = 3,          ///< The save is cut short, damaged or too new.
  TROUPE_BAD_POLICY = 4,        ///< A scope was given for something that the story lacks.
  TROUPE_BAD_BINDING = 5,       ///< An external is unbound, or bound wrongly.
  TROUPE_UNKNOWN_NAME = 6,      ///< No such knot, variable, function, kind or key.
  TROUPE_INVALID_ARGUMENT = 7,  ///< An argument is null, out of range or of the wrong type.
  TROUPE_WRONG_STATE = 8,       ///< The object cannot do that now, such as advancing while choices wait.
  TROUPE_STALE = 9,             ///< The pick or answer is for a turn that has passed.
  TROUPE_STORY_FAULT = 10,      ///< The story failed while it ran a function for the host.
  TROUPE_LIMIT = 11,            ///< A limit was passed, or memory ran out.
  TROUPE_GONE = 12,             ///< The world has no such flow, or has stopped.
  TROUPE_WOULD_DEADLOCK = 13,   ///< A callback made a call that must wait for that callback.
  TROUPE_UNSUPPORTED = 100,     ///< This build of the library lacks the feature.
  TROUPE_PENDING = 101          ///< The answer has yet to come.
};

/// Such as "0.1.0". It is static text.
TROUPE_API const char* troupe_version(void);
/// The code as a word, such as "bad_story". It is static text.
TROUPE_API const char* troupe_code_name(troupe_code code);

/// This thread's latest failure. A call that succeeds leaves it as it is. The message is valid until the next failure.
TROUPE_API troupe_code troupe_error_code(void);
TROUPE_API const char* troupe_error_message(void);
TROUPE_API void troupe_error_clear(void);

/// Sets the thread's error, and returns its code, so that a callback can `return troupe_fail("the door is locked")`.
/// A callback also fails by returning the code of a call that failed; or if one of its accessors failed, unless it
/// then calls `troupe_error_clear`.
TROUPE_API troupe_code troupe_fail(const char* message);

/// @}

/// @name Values
/// A value holds anything that a story can, and belongs to no story. It is also how Troupe hands over text and lists of
/// names: you give it a value to fill. One that holds a handle which Troupe gave out keeps that resource alive.
/// @{

typedef int32_t troupe_type;
enum {
  TROUPE_NULL,
  TROUPE_BOOL,
  TROUPE_INT,
  TROUPE_FLOAT,
  TROUPE_STRING,
  TROUPE_LIST,    ///< That of an ink `LIST`.
  TROUPE_DIVERT,  ///< `-> knot.stitch`
  TROUPE_HANDLE,
  TROUPE_ARRAY,
  TROUPE_MAP,
  TROUPE_RECORD,
  TROUPE_CLOSURE  ///< An ink function with its first arguments.
};

/// It starts as null. This and each other `_new` without a code gives NULL if memory has run out.
TROUPE_API troupe_value* troupe_value_new(void);
TROUPE_API void troupe_value_free(troupe_value* value);

// Each of these replaces what the value held.
TROUPE_API troupe_code troupe_value_set(troupe_value* value, const troupe_value* other);
TROUPE_API troupe_code troupe_value_set_null(troupe_value* value);
TROUPE_API troupe_code troupe_value_set_bool(troupe_value* value, int truth);
TROUPE_API troupe_code troupe_value_set_int(troupe_value* value, int32_t number);
TROUPE_API troupe_code troupe_value_set_float(troupe_value* value, float number);
TROUPE_API troupe_code troupe_value_set_string(troupe_value* value, const char* text, size_t size);
/// Each item is `List.item`, or `item` if only one list has it.
TROUPE_API troupe_code troupe_value_set_list(troupe_value* value, const char* const* items, size_t count);
TROUPE_API troupe_code troupe_value_set_divert(troupe_value* value, const char* path);
/// Names a token without keeping its resource alive, except in a kind's `resolve`.
TROUPE_API troupe_code troupe_value_set_handle(troupe_value* value, const char* kind, uint64_t id);
// These four start empty.
TROUPE_API troupe_code troupe_value_set_array(troupe_value* value);
TROUPE_API troupe_code troupe_value_set_map(troupe_value* value);
TROUPE_API troupe_code troupe_value_set_record(troupe_value* value, const char* type);
TROUPE_API troupe_code troupe_value_set_closure(troupe_value* value, const char* function);
/// From the JSON that <troupe/json.hpp> describes, such as `[7, "ann", {"$divert": "inn"}]`.
TROUPE_API troupe_code troupe_value_set_json(troupe_value* value, const char* json, size_t size);

/// Adds to an array, or to a closure's arguments.
TROUPE_API troupe_code troupe_value_append(troupe_value* value, const troupe_value* item);
/// Adds or replaces an entry of a map, whose keys are ints and strings; or a field of a record.
TROUPE_API troupe_code troupe_value_put(troupe_value* value, const troupe_value* key, const troupe_value* item);

// Accessors. As in ink, an int can be read as a bool or a float, and a bool as an int.
TROUPE_API troupe_type troupe_value_type(const troupe_value* value);
TROUPE_API int troupe_value_bool(const troupe_value* value);
TROUPE_API int32_t troupe_value_int(const troupe_value* value);
TROUPE_API float troupe_value_float(const troupe_value* value);
TROUPE_API const char* troupe_value_string(const troupe_value* value, size_t* size);
/// A divert's path, a handle's kind, a record's type or a closure's function.
TROUPE_API const char* troupe_value_name(const troupe_value* value, size_t* size);
TROUPE_API uint64_t troupe_value_handle_id(const troupe_value* value);
/// The items of a list, array, map or record, or the arguments of a closure.
TROUPE_API size_t troupe_value_count(const troupe_value* value);
/// `List.item`.
TROUPE_API const char* troupe_value_list_item(const troupe_value* value, size_t index, size_t* size);
/// Of an array, or of a closure's arguments.
TROUPE_API const troupe_value* troupe_value_item(const troupe_value* value, size_t index);
/// In a map or record. A key that it lacks gives NULL, and is no failure.
TROUPE_API const troupe_value* troupe_value_find(const troupe_value* value, const troupe_value* key);
/// The same, for a key that is a string.
TROUPE_API const troupe_value* troupe_value_field(const troupe_value* value, const char* name);
TROUPE_API int troupe_value_equal(const troupe_value* left, const troupe_value* right);

/// Fills `keys` with an array of a map's or record's keys, in order.
TROUPE_API troupe_code troupe_value_keys(const troupe_value* value, troupe_value* keys);
/// Each fills `text` with a string: the value as a story prints it, or as JSON.
TROUPE_API troupe_code troupe_value_to_string(const troupe_value* value, troupe_value* text);
TROUPE_API troupe_code troupe_value_to_json(const troupe_value* value, troupe_value* text);

/// @}

/// @name Stories
/// One never changes, and its builders and worlds keep what they need of it.
/// @{

enum { TROUPE_SEVERITY_ERROR, TROUPE_SEVERITY_WARNING, TROUPE_SEVERITY_TODO };

/// One thing that the compiler has to say. Troupe makes these, and may add members.
typedef struct troupe_diagnostic {
  int32_t severity;
  uint32_t line;    ///< From 1.
  uint32_t column;  ///< From 1, in code points.
  const char* file;
  const char* message;
  const char* text;  ///< All of that, with the source line and a caret, to print.
} troupe_diagnostic;

typedef struct troupe_story_options {
  size_t size;
  /// For the two callbacks, which run on the calling thread before the call returns.
  void* user;
  /// Stands in for the disk, for the story's own file and each `INCLUDE`. It sets `bytes` to a string, or leaves it
  /// null if there is no such file. An include's path starts with the folder of the story's. Paths have forward
  /// slashes, and keep a scheme such as `res://`. For `INCLUDE troupe.ink`, the built-in file serves if this has none.
  troupe_code (*read_file)(void* user, const char* path, troupe_value* bytes);
  /// Hears of each error, warning and `TODO` in ink source.
  void (*on_diagnostic)(void* user, const troupe_diagnostic* diagnostic);
  size_t most_bytes;  ///< The story with its includes. The default is 256 MiB.
  uint32_t most_nesting;
  int32_t count_all_visits;  ///< For `troupe_compile`: other runtimes then count the visits to every knot.
} troupe_story_options;

/// Compiles a file whose name ends in `.ink`, and reads any other as compiled JSON.
TROUPE_API troupe_code troupe_story_load(const char* path, const troupe_story_options* options, troupe_story** story);
/// `name` labels messages, and includes are found from its folder.
TROUPE_API troupe_code troupe_story_from_source(const char* source, size_t size, const char* name,
                                                const troupe_story_options* options, troupe_story** story);
TROUPE_API troupe_code troupe_story_from_json(const char* json, size_t size, const troupe_story_options* options,
                                              troupe_story** story);
TROUPE_API void troupe_story_free(troupe_story* story);

/// Compiles a file of source, and fills `json` with a string that any ink runtime plays.
TROUPE_API troupe_code troupe_compile(const char* path, const troupe_story_options* options, troupe_value* json);

// Each fills `names` or `tags` with an array of strings.
TROUPE_API troupe_code troupe_story_variables(const troupe_story* story, troupe_value* names);
TROUPE_API troupe_code troupe_story_knots(const troupe_story* story, troupe_value* names);
TROUPE_API troupe_code troupe_story_externals(const troupe_story* story, troupe_value* names);
/// Those at the top of a knot or `knot.stitch`; or of the story, if `knot` is NULL.
TROUPE_API troupe_code troupe_story_tags(const troupe_story* story, const char* knot, troupe_value* tags);

/// @}

/// @name Turns
/// A turn is what one step of a flow said, and where it stopped. Give the same one to step after step, of any flows:
/// its memory is used again. It keeps alive the handles in it.
/// @{

/// Names a flow within its world, also across saves. Ids rise from 1.
typedef uint64_t troupe_flow_id;

/// Names one turn of one flow. A pick or an async answer carries it, so that a late one is refused.
typedef struct troupe_turn_id {
  troupe_flow_id flow;
  uint64_t number;
  uint64_t era;  ///< Changes with each load of the flow, and differs between worlds, unless they are lockstep.
} troupe_turn_id;

typedef int32_t troupe_status;
enum {
  TROUPE_READY,     ///< It has more to say: advance it.
  TROUPE_CHOOSING,  ///< It offers choices.
  TROUPE_WAITING,   ///< It made an async call.
  TROUPE_SLEEPING,  ///< It waits for a condition.
  TROUPE_ENDED,     ///< It reached `DONE` or `END`. It can still jump.
  TROUPE_FAULTED    ///< A story error ended it. It too can jump.
};

TROUPE_API troupe_turn* troupe_turn_new(void);
TROUPE_API void troupe_turn_free(troupe_turn* turn);
/// Keeps a turn that is only a view, such as an event's.
TROUPE_API troupe_code troupe_turn_set(troupe_turn* turn, const troupe_turn* other);

// Accessors. Indices count from 0.
TROUPE_API troupe_turn_id troupe_turn_id_of(const troupe_turn* turn);
TROUPE_API troupe_status troupe_turn_status(const troupe_turn* turn);
/// The world changed, so that the choice picked no longer held. This turn has what still stands.
TROUPE_API int troupe_turn_pick_refused(const troupe_turn* turn);
/// The offer has a time limit or a condition, and the flow goes on by itself unless a pick comes first.
TROUPE_API int troupe_turn_may_expire(const troupe_turn* turn);
/// How many interrupted places the flow has still to go back to.
TROUPE_API uint32_t troupe_turn_interrupted(const troupe_turn* turn);

TROUPE_API size_t troupe_turn_line_count(const troupe_turn* turn);
/// Without its newline.
TROUPE_API const char* troupe_turn_line(const troupe_turn* turn, size_t line, size_t* size);
TROUPE_API size_t troupe_turn_line_tag_count(const troupe_turn* turn, size_t line);
TROUPE_API const char* troupe_turn_line_tag(const troupe_turn* turn, size_t line, size_t tag, size_t* size);

TROUPE_API size_t troupe_turn_choice_count(const troupe_turn* turn);
TROUPE_API const char* troupe_turn_choice(const troupe_turn* turn, size_t choice, size_t* size);
TROUPE_API size_t troupe_turn_choice_tag_count(const troupe_turn* turn, size_t choice);
TROUPE_API const char* troupe_turn_choice_tag(const troupe_turn* turn, size_t choice, size_t tag, size_t* size);

TROUPE_API size_t troupe_turn_cue_count(const troupe_turn* turn);
TROUPE_API const char* troupe_turn_cue_name(const troupe_turn* turn, size_t cue, size_t* size);
/// How many of the turn's lines come before it.
TROUPE_API size_t troupe_turn_cue_position(const troupe_turn* turn, size_t cue);
TROUPE_API size_t troupe_turn_cue_argument_count(const troupe_turn* turn, size_t cue);
TROUPE_API const troupe_value* troupe_turn_cue_argument(const troupe_turn* turn, size_t cue, size_t argument);

// The async call of a turn that is `TROUPE_WAITING`.
TROUPE_API const char* troupe_turn_async_name(const troupe_turn* turn, size_t* size);
TROUPE_API size_t troupe_turn_async_argument_count(const troupe_turn* turn);
TROUPE_API const troupe_value* troupe_turn_async_argument(const troupe_turn* turn, size_t argument);
/// It was made before the flow was saved, and is announced again.
TROUPE_API int troupe_turn_async_resumed(const troupe_turn* turn);

/// For a turn that is `TROUPE_FAULTED`: what went wrong, where, and the ink call stack. Otherwise it is empty.
TROUPE_API const char* troupe_turn_error(const troupe_turn* turn, size_t* size);
TROUPE_API size_t troupe_turn_warning_count(const troupe_turn* turn);
TROUPE_API const char* troupe_turn_warning(const troupe_turn* turn, size_t warning, size_t* size);

/// A view of a line or a choice.
typedef struct troupe_text {
  const char* text;
  size_t size;
  size_t tag_count;
} troupe_text;

/// What the accessors of those names give. You set `size`, and Troupe sets the members that it covers.
typedef struct troupe_turn_summary {
  size_t size;
  troupe_turn_id id;
  troupe_status status;
  int32_t pick_refused;
  int32_t may_expire;
  uint32_t interrupted;
  size_t line_count;
  size_t choice_count;
  size_t cue_count;
  size_t warning_count;
  size_t utterance_count;
} troupe_turn_summary;

/// Reads a usual turn in one call, for a language in which each call to C is slow. `texts` gets the lines and then the
/// choices, or the first `capacity` of them.
TROUPE_API troupe_code troupe_turn_summarize(const troupe_turn* turn, troupe_turn_summary* summary, troupe_text* texts,
                                             size_t capacity);

/// @}

/// @name Events
/// @{

enum {
  TROUPE_EVENT_TURN,
  TROUPE_EVENT_VARIABLE,    ///< An observed variable has changed.
  TROUPE_EVENT_DEAD_HANDLE  ///< A binding was given a handle whose resource is gone.
};

/// Something that happened in a world. Troupe makes these, and may add members. Its pointers are views.
typedef struct troupe_event {
  int32_t type;
  int32_t woke;               ///< The turn is a sleeping flow's waking, so no request has it.
  int32_t superseded;         ///< A load has since replaced the state that it came from.
  int32_t restored;           ///< The turn has only the cues that a loaded save still owed. Ignore its status.
  uint64_t world;             ///< As `troupe_world_id`; 0 for an observer's own callback.
  troupe_flow_id flow;        ///< 0 for a write through the world.
  const troupe_turn* turn;    ///< Or NULL.
  const char* variable;       ///< Or NULL.
  const troupe_value* value;  ///< The variable's, or the dead handle; or NULL.
} troupe_event;

typedef void (*troupe_event_fn)(void* user, const troupe_event* event);

/// @}

/// @name Runtimes
/// The worker threads of threaded worlds. Any number of threads may use one at once.
/// @{

typedef struct troupe_runtime_options {
  size_t size;
  uint32_t threads;      ///< The default is one a core.
  int32_t manual_clock;  ///< The clock moves only by `troupe_runtime_advance_clock`.
  /// Hears of each failure that nobody else would, such as that of a request with `TROUPE_NO_WAIT`. It runs on any
  /// thread, and on several at once. Without it, those go to standard error.
  void (*on_error)(void* user, const char* message);
  void* user;
  troupe_release_fn release;
} troupe_runtime_options;

/// It fails as `TROUPE_UNSUPPORTED` in a library that was built without the actors, and so does `troupe_loop_new`.
TROUPE_API troupe_code troupe_runtime_new(const troupe_runtime_options* options, troupe_runtime** runtime);
/// Stops its worlds, whose requests then fail as `TROUPE_GONE`, and waits for its threads. A callback may not call it.
TROUPE_API troupe_code troupe_runtime_free(troupe_runtime* runtime);
/// An accessor. The clock starts at zero.
TROUPE_API int64_t troupe_runtime_now(const troupe_runtime* runtime);
TROUPE_API troupe_code troupe_runtime_advance_clock(troupe_runtime* runtime, int64_t by);

/// @}

/// @name Frame loops
/// A loop is the game thread's place in Troupe. It queues the events of threaded worlds, and runs the callbacks that
/// are *pinned* to it, inside `troupe_loop_drain`, `troupe_loop_pump` and any request that its thread waits for. Only
/// the thread that made it may drain, pump or free it.
/// @{

TROUPE_API troupe_code troupe_loop_new(troupe_loop** loop);
/// Stops the worlds that use it. A callback may not call it.
TROUPE_API troupe_code troupe_loop_free(troupe_loop* loop);
/// Runs pinned work, and gives `on_event` the queued events, oldest first, until there are none or the budget is spent.
/// Unlike other callbacks, `on_event` may wait for requests, and free a world or a runtime. It may not free the loop.
TROUPE_API troupe_code troupe_loop_drain(troupe_loop* loop, int64_t budget, troupe_event_fn on_event, void* user);
/// Runs only the pinned work.
TROUPE_API troupe_code troupe_loop_pump(troupe_loop* loop, int64_t budget);
/// An accessor.
TROUPE_API size_t troupe_loop_queued_events(const troupe_loop* loop);

/// @}

/// @name Handle kinds
/// @{

/// A kind of the game's objects, its *resources*, which stories hold by handles. A resource is any pointer but NULL.
/// In one world, no two of a kind's callbacks and of the bindings that reach it run at once. They run on the calling
/// thread in a direct world, and otherwise on a worker, on a thread that waits for a request, or where they are pinned.
typedef struct troupe_kind {
  size_t size;
  const char* name;  ///< It is in saves too.
  void* user;
  troupe_release_fn release;
  /// Called once for each mint or resolve: when no handle to it is left, it is removed, or its world is freed.
  void (*destroy)(void* user, void* resource);
  /// Sets `key` to a recipe for the resource, which may hold handles. If it leaves `key` null, or is itself NULL, the
  /// resource's handles are dead after a load. `now` is the world's clock.
  troupe_code (*save_key)(void* user, void* resource, int64_t now, troupe_value* key);
  /// Sets `*resource` to what a recipe describes; or leaves it NULL, and the handle is dead. It is needed with
  /// `save_key`.
  troupe_code (*resolve)(void* user, const troupe_value* key, int64_t now, void** resource);
  /// Passes `troupe_visit` each value with a handle that the resource keeps, so that cycles are collected. Optional.
  troupe_code (*handles)(void* user, void* resource, troupe_visitor* visitor);
  /// When `wait_for_timer` on the resource's handle ends. Optional.
  int64_t (*due)(void* user, void* resource);
  troupe_loop* pinned_to;  ///< Optional.
} troupe_kind;

/// Give it the resource's own value, and not a copy.
TROUPE_API troupe_code troupe_visit(troupe_visitor* visitor, const troupe_value* value);

/// @}

/// @name Registries
/// A registry is one kind's live resources in one world. It is valid only in the callback that got it, on that thread.
/// A query may not mint or remove, or change a resource.
/// @{

/// Fills `handle` with a new one, also for a pointer that has one already: `troupe_registry_find` gives that. Troupe
/// owns the resource from here on, and destroys it if the call fails, unless `registry` is NULL and so names no kind.
TROUPE_API troupe_code troupe_registry_mint(troupe_registry* registry, void* resource, troupe_value* handle);
/// An accessor. Anything but a live handle of this kind gives NULL, and is no failure.
TROUPE_API void* troupe_registry_get(troupe_registry* registry, const troupe_value* handle);
/// Destroys the resource, if it is alive. Every copy of its handle is dead from then on.
TROUPE_API troupe_code troupe_registry_remove(troupe_registry* registry, const troupe_value* handle);
/// Fills `handle` with that of the oldest resource that matches, or with null. `matches` may not use the registry.
TROUPE_API troupe_code troupe_registry_find(troupe_registry* registry, int (*matches)(void* user, void* resource),
                                            void* user, troupe_value* handle);
/// An accessor.
TROUPE_API size_t troupe_registry_count(troupe_registry* registry);

/// @}

/// @name Bindings
/// @{

enum {
  TROUPE_PURE = 1,  ///< It depends only on its arguments, and may run again.
  TROUPE_QUERY,     ///< It reads the game or its resources, and may run again.
  TROUPE_ACTION,    ///< It runs once, in story order, and may change things.
  TROUPE_CUE,       ///< It has no result, and arrives in the turn among the lines.
  TROUPE_ASYNC      ///< It parks the flow until `troupe_flow_resolve`.
};

/// Gives an `EXTERNAL` its meaning. In a threaded world, one that reaches no kind and is not pinned may run on several
/// threads at once.
typedef struct troupe_binding {
  size_t size;
  const char* name;
  int32_t type;  ///< `TROUPE_PURE` to `TROUPE_ASYNC`. It has no default.
  /// `result` starts as null. A failure faults that flow alone. For a cue or an async call, which the turn has anyway,
  /// the function is optional, and its result is unused. A direct world takes none for an async call.
  troupe_code (*function)(void* user, troupe_call* call, troupe_value* result);
  void* user;
  troupe_release_fn release;
  /// The arguments' types, such as "Npc, int", which are checked before the game gets the call. Each is `any`, `bool`,
  /// `int`, `float`, `string`, `list`, `divert`, `handle`, `array`, `map`, `record` or `closure`; or, in a query or
  /// an action, the name of a kind that the builder already has. NULL allows any arguments, and "" none.
  const char* parameters;
  /// Other kinds whose registries a query or an action uses, such as "Npc, Item".
  const char* kinds;
  /// What the story gets, and the function does not run, if an argument of a kind is no live handle of it.
  const troupe_value* if_dead;
  troupe_loop* pinned_to;  ///< Optional. A binding that reaches a kind runs where the kind does.
} troupe_binding;

// Accessors of the call that a binding is serving, which is valid until its function returns.
TROUPE_API size_t troupe_call_argument_count(const troupe_call* call);
TROUPE_API const troupe_value* troupe_call_argument(const troupe_call* call, size_t argument);
/// For a parameter that names a kind.
TROUPE_API void* troupe_call_resource(troupe_call* call, size_t argument);
/// For a kind in the binding's `parameters` or `kinds`.
TROUPE_API troupe_registry* troupe_call_registry(troupe_call* call, const char* kind);
TROUPE_API troupe_flow_id troupe_call_flow(const troupe_call* call);
/// The flow's key, which may be empty.
TROUPE_API const char* troupe_call_key(troupe_call* call, size_t* size);
TROUPE_API int64_t troupe_call_now(const troupe_call* call);
/// For an async binding: what to give `troupe_flow_resolve`, and whether a load is announcing the call again.
TROUPE_API troupe_turn_id troupe_call_turn(const troupe_call* call);
TROUPE_API int troupe_call_resumed(const troupe_call* call);

/// For a result that time alone will change: a wake condition that made this call is checked again then.
TROUPE_API troupe_code troupe_call_recheck_at(troupe_call* call, int64_t time);
/// For a float that rises or falls steadily with the clock: it is checked again when its comparisons could change.
TROUPE_API troupe_code troupe_call_changes_at_rate(troupe_call* call, double per_second);

/// @}

/// @name Builders
/// One describes a world, and can start any number, which share its callbacks.
/// @{

enum {
  TROUPE_POLICY_GLOBALS,  ///< Flows share variables, and have their own counts and random numbers. The default.
  TROUPE_POLICY_SHARED,   ///< They share everything, as ink's own multiple flows do.
  TROUPE_POLICY_ISOLATED  ///< They share nothing.
};

enum { TROUPE_SCOPE_WORLD, TROUPE_SCOPE_LOCAL };

/// The members of `Limits`, in <troupe/limits.hpp>.
enum {
  TROUPE_LIMIT_STEP_JUMPS,
  TROUPE_LIMIT_CALL_DEPTH,
  TROUPE_LIMIT_STRING_BYTES,
  TROUPE_LIMIT_OUTPUT_BYTES,
  TROUPE_LIMIT_STACK_VALUES,
  TROUPE_LIMIT_COLLECTION_ITEMS,
  TROUPE_LIMIT_COLLECTION_DEPTH,
  TROUPE_LIMIT_FLOW_REQUESTS,
  TROUPE_LIMIT_WORLD_REQUESTS,
  TROUPE_LIMIT_INTERRUPTIONS,
  TROUPE_LIMIT_MEMORY_BYTES
};

TROUPE_API troupe_code troupe_builder_new(const troupe_story* story, troupe_builder** builder);
TROUPE_API void troupe_builder_free(troupe_builder* builder);

TROUPE_API troupe_code troupe_builder_policy(troupe_builder* builder, int32_t policy);
/// Overrides the policy for a variable, or for the counts in a knot.
TROUPE_API troupe_code troupe_builder_scope(troupe_builder* builder, const char* name, int32_t scope);
/// Makes the flows' own seeds the same in every run.
TROUPE_API troupe_code troupe_builder_seed(troupe_builder* builder, uint64_t seed);
TROUPE_API troupe_code troupe_builder_limit(troupe_builder* builder, int32_t limit, uint64_t most);

TROUPE_API troupe_code troupe_builder_kind(troupe_builder* builder, const troupe_kind* kind);
/// Adds the standard kind `Timer`, with `timer_start(seconds)` and `timer_left(timer)`.
TROUPE_API troupe_code troupe_builder_timers(troupe_builder* builder);
TROUPE_API troupe_code troupe_builder_bind(troupe_builder* builder, const troupe_binding* binding);
/// Lets an unbound external run the ink function of its name; or lets all, if `name` is NULL.
TROUPE_API troupe_code troupe_builder_fallback(troupe_builder* builder, const char* name);

/// `on_event` hears of every turn and dead handle, on the thread that it happened on. It must not wait for a request.
TROUPE_API troupe_code troupe_builder_on_event(troupe_builder* builder, troupe_event_fn on_event, void* user,
                                               troupe_release_fn release);
/// Queues a threaded world's events for a loop. While `most_events` wait, 100,000 for 0, steps fail as `TROUPE_LIMIT`.
TROUPE_API troupe_code troupe_builder_events_to(troupe_builder* builder, troupe_loop* loop, size_t most_events);
/// A threaded world then moves in `troupe_world_tick`s.
TROUPE_API troupe_code troupe_builder_lockstep(troupe_builder* builder);

/// @}

/// @name Requests and futures
/// A function whose last parameter is `when` is a *request*. A direct world carries it out at once, and fills the
/// outputs that it is given. For a threaded world, `when` is one of these:
///
/// - TROUPE_WAIT. It returns with the answer. In any callback but a drain's, it fails as `TROUPE_WOULD_DEADLOCK`.
/// - TROUPE_NO_WAIT. It returns at once, and fills no output, so those may be NULL. Only the world's events then have
///   the turn, so give its builder `on_event` or `events_to`. A failure goes to the runtime's `on_error`.
/// - A future. It returns at once. Keep its outputs until `troupe_future_wait` fills them, or the future is freed.
///
/// A request that is refused at once returns its code, whatever `when` is, and leaves a future idle.
/// @{

#define TROUPE_WAIT ((troupe_future*)0)
#define TROUPE_NO_WAIT ((troupe_future*)1)

/// A future serves one request at a time, and then another.
TROUPE_API troupe_future* troupe_future_new(void);
/// Its request goes on, as with `TROUPE_NO_WAIT`.
TROUPE_API void troupe_future_free(troupe_future* future);
/// Fills the request's outputs and returns its code; or returns `TROUPE_PENDING` after `timeout`, which may be 0.
TROUPE_API troupe_code troupe_future_wait(troupe_future* future, int64_t timeout);

/// @}

/// @name Worlds
/// A world is one story's shared state and its flows. Any number of threads may use a threaded one at once. One thread
/// at a time may use a direct one, whose callbacks may read it but not change it.
/// @{

/// With a runtime the world is *threaded*: each flow is an actor. With NULL it is *direct*: all runs on the caller's
/// thread. It fails as `TROUPE_BAD_BINDING` with every external that is unbound or bound wrongly.
TROUPE_API troupe_code troupe_world_start(const troupe_builder* builder, troupe_runtime* runtime, troupe_world** world);
/// Finishes its requests, despawns its flows and destroys its resources. No other call on it may be under way, and
/// its callbacks may not call this. A loop still gives the events that it has queued, with this world's id.
TROUPE_API troupe_code troupe_world_free(troupe_world* world);
/// An accessor: the id in a threaded world's events. A direct world's is 0.
TROUPE_API uint64_t troupe_world_id(const troupe_world* world);

/// An order to wake a flow of a threaded world when an ink condition holds.
typedef struct troupe_wake {
  size_t size;
  const char* function;           ///< An ink function that writes nothing.
  const troupe_value* arguments;  ///< An array, or NULL.
  int32_t every_time;             ///< Each time that the condition turns true, and not just once.
  const char* knot;               ///< Where the flow goes on waking; or NULL, to go on from where it is.
} troupe_wake;

typedef struct troupe_spawn_options {
  size_t size;
  const char* knot;               ///< Or `knot.stitch`. The default is the start of the story.
  const troupe_value* arguments;  ///< An array.
  const troupe_value* locals;     ///< A map of first values for variables that are Local.
  const char* key;                ///< The game's name for the flow, unique in its world. It is saved with it.
  const troupe_wake* asleep_until;
  int32_t has_seed;      ///< Needed only for a seed of 0.
  int32_t seed;          ///< Ink's `storySeed`. By default each flow has one of its own.
  const char* language;  ///< As for `troupe_flow_set_language`.
} troupe_spawn_options;

/// The flow is `TROUPE_READY`. It lives until it is despawned, a load replaces it, or the world is freed.
TROUPE_API troupe_code troupe_world_spawn(troupe_world* world, const troupe_spawn_options* options,
                                          troupe_flow_id* flow);
/// By its key, as after a load. It fails as `TROUPE_UNKNOWN_NAME` if no flow has that.
TROUPE_API troupe_code troupe_world_find(troupe_world* world, const char* key, troupe_flow_id* flow);
/// Writes the first `capacity` ids, oldest first, and sets `count` to the number of flows.
TROUPE_API troupe_code troupe_world_flows(troupe_world* world, troupe_flow_id* flows, size_t capacity, size_t* count);

// Variables, as `flow` sees them: its Local ones, and the world's. With `TROUPE_NO_FLOW`, only the world's.
#define TROUPE_NO_FLOW ((troupe_flow_id)0)

TROUPE_API troupe_code troupe_variable_get(troupe_world* world, troupe_flow_id flow, const char* name,
                                           troupe_value* value, troupe_future* when);
TROUPE_API troupe_code troupe_variable_set(troupe_world* world, troupe_flow_id flow, const char* name,
                                           const troupe_value* value, troupe_future* when);
/// Ink's `+=` and `-=` on a number or a list, as one write. `result` gets the new value, and may be NULL.
TROUPE_API troupe_code troupe_variable_add(troupe_world* world, troupe_flow_id flow, const char* name,
                                           const troupe_value* amount, troupe_value* result, troupe_future* when);
TROUPE_API troupe_code troupe_variable_subtract(troupe_world* world, troupe_flow_id flow, const char* name,
                                                const troupe_value* amount, troupe_value* result, troupe_future* when);
/// Fills `values` with a map of them all.
TROUPE_API troupe_code troupe_variables_get(troupe_world* world, troupe_flow_id flow, troupe_value* values,
                                            troupe_future* when);
/// Sets those in a map, all or none.
TROUPE_API troupe_code troupe_variables_set(troupe_world* world, troupe_flow_id flow, const troupe_value* values,
                                            troupe_future* when);

/// Tells `on_change` of each step or write that changes a variable, or any variable if `name` is NULL. It runs on the
/// thread that made the change. Without it, each change is one of a threaded world's events. `observer` may be NULL.
TROUPE_API troupe_code troupe_world_observe(troupe_world* world, const char* name, troupe_event_fn on_change,
                                            void* user, troupe_release_fn release, uint64_t* observer);
/// A call that has already begun may still finish.
TROUPE_API troupe_code troupe_world_unobserve(troupe_world* world, uint64_t observer);

/// Calls `function` with a kind's registry, as an action would be. `result` gets what it sets, and may be NULL.
TROUPE_API troupe_code troupe_world_with_registry(troupe_world* world, const char* kind,
                                                  troupe_code (*function)(void* user, troupe_registry* registry,
                                                                          troupe_value* result),
                                                  void* user, troupe_value* result, troupe_future* when);
/// Destroys each resource that nothing holds, as the end of any flow does.
TROUPE_API troupe_code troupe_world_collect(troupe_world* world, troupe_future* when);

/// @}

/// @name Flows
/// A story error is no failure of a step: it gives a turn that is `TROUPE_FAULTED`. `arguments` is an array, or NULL.
/// @{

/// How far a step runs.
typedef int32_t troupe_pace;
enum {
  TROUPE_USUAL_PACE,  ///< By turn; but a flow that wakes, or gets an async answer, keeps the pace that it had.
  TROUPE_BY_TURN,     ///< To the next choices, end or wait.
  TROUPE_BY_LINE      ///< To the end of the next line, if that comes first.
};

/// Runs a flow that is ready. One that sleeps, or whose offer may expire, checks its condition again.
TROUPE_API troupe_code troupe_flow_advance(troupe_world* world, troupe_flow_id flow, troupe_pace pace,
                                           troupe_turn* turn, troupe_future* when);
/// Takes a choice of the turn `offer`. It fails as `TROUPE_STALE` unless that is its flow's latest.
TROUPE_API troupe_code troupe_flow_choose(troupe_world* world, troupe_turn_id offer, size_t choice, troupe_pace pace,
                                          troupe_turn* turn, troupe_future* when);
/// Drops the flow's call stack and choices, and runs from a knot or `knot.stitch`.
TROUPE_API troupe_code troupe_flow_jump(troupe_world* world, troupe_flow_id flow, const char* knot,
                                        const troupe_value* arguments, troupe_pace pace, troupe_turn* turn,
                                        troupe_future* when);
/// Sets the flow's place aside, runs a knot as if it were a tunnel, and comes back.
TROUPE_API troupe_code troupe_flow_interrupt(troupe_world* world, troupe_flow_id flow, const char* knot,
                                             const troupe_value* arguments, troupe_pace pace, troupe_turn* turn,
                                             troupe_future* when);
/// Runs an ink function, and leaves the flow where it is. `said` gets only its lines, cues and utterances, or is NULL.
TROUPE_API troupe_code troupe_flow_call(troupe_world* world, troupe_flow_id flow, const char* function,
                                        const troupe_value* arguments, troupe_value* result, troupe_turn* said,
                                        troupe_future* when);

// The first of these to name the turn of an async call settles it: with a result, a fault or a quiet end.
TROUPE_API troupe_code troupe_flow_resolve(troupe_world* world, troupe_turn_id call, const troupe_value* result,
                                           troupe_pace pace, troupe_turn* turn, troupe_future* when);
TROUPE_API troupe_code troupe_flow_fail(troupe_world* world, troupe_turn_id call, const char* reason, troupe_turn* turn,
                                        troupe_future* when);
TROUPE_API troupe_code troupe_flow_cancel(troupe_world* world, troupe_turn_id call, troupe_turn* turn,
                                          troupe_future* when);

/// The latest turn again, without its cues, as after a load. Nothing runs.
TROUPE_API troupe_code troupe_flow_last_turn(troupe_world* world, troupe_flow_id flow, troupe_turn* turn,
                                             troupe_future* when);
/// The visits to a knot, stitch or label.
TROUPE_API troupe_code troupe_flow_visits(troupe_world* world, troupe_flow_id flow, const char* knot, int32_t* visits,
                                          troupe_future* when);
/// Fills `key` with a string, which may be empty.
TROUPE_API troupe_code troupe_flow_key(troupe_world* world, troupe_flow_id flow, troupe_value* key);
/// Starts the flow again with fresh Local state. It keeps its id and key.
TROUPE_API troupe_code troupe_flow_reset(troupe_world* world, troupe_flow_id flow, const troupe_spawn_options* options,
                                         troupe_future* when);
TROUPE_API troupe_code troupe_flow_despawn(troupe_world* world, troupe_flow_id flow, troupe_future* when);

/// In a threaded world: replaces the flow's wake condition, or removes it if `wake` is NULL. A waking is an event.
TROUPE_API troupe_code troupe_flow_sleep_until(troupe_world* world, troupe_flow_id flow, const troupe_wake* wake,
                                               troupe_future* when);
/// In a direct world, where nothing wakes by itself: how long until you should advance a flow that sleeps or whose
/// offer may expire. It is `TROUPE_FOREVER` if time alone cannot move the flow on.
TROUPE_API troupe_code troupe_flow_next_wake(troupe_world* world, troupe_flow_id flow, int64_t* delay);

/// @}

/// @name Translation
/// @{

/// The same story, whose flows can be in the languages of some `.xlf` or `.csv` files, and whose turns have
/// utterances, even if `count` is 0. Its logic and saves are those of `story`. The options may give `read_file`.
/// Only the library troupe_c_locale has this, since it needs ICU. In troupe_c it fails as `TROUPE_UNSUPPORTED`.
TROUPE_API troupe_code troupe_story_translate(const troupe_story* story, const char* const* catalogs, size_t count,
                                              const troupe_story_options* options, troupe_story** translation);
/// Fills `tags` with an array of strings, such as "fr-CA".
TROUPE_API troupe_code troupe_story_languages(const troupe_story* story, troupe_value* tags);

/// Words the flow's turns in the nearest language to `tag` that the story has: "fr" for "fr-CA", or else the source
/// language. `turn` gets the latest turn reworded, whose picks still hold, and may be NULL. No save has the language.
TROUPE_API troupe_code troupe_flow_set_language(troupe_world* world, troupe_flow_id flow, const char* tag,
                                                troupe_turn* turn, troupe_future* when);
/// Fills `tag` with that nearest one, which is empty for the source language.
TROUPE_API troupe_code troupe_flow_language(troupe_world* world, troupe_flow_id flow, troupe_value* tag,
                                            troupe_future* when);

// Accessors. An *utterance* is one message of a translated story as it was said, so its id and variant can name audio.
// A turn has those of its lines and then those of its choices. A line of glued pieces has one for each.
TROUPE_API size_t troupe_turn_utterance_count(const troupe_turn* turn);
/// As in the catalog of the flow's language.
TROUPE_API const char* troupe_turn_utterance_id(const troupe_turn* turn, size_t utterance, size_t* size);
/// The branch that each select took, such as "yes-2". It is empty if the message has none.
TROUPE_API const char* troupe_turn_utterance_variant(const troupe_turn* turn, size_t utterance, size_t* size);
TROUPE_API int troupe_turn_utterance_is_choice(const troupe_turn* turn, size_t utterance);
/// The index of its line, or of its choice.
TROUPE_API size_t troupe_turn_utterance_index(const troupe_turn* turn, size_t utterance);

/// @}

/// @name Ticks
/// One gathers the moves for a lockstep world's next tick, and holds the result of its last.
/// @{

TROUPE_API troupe_tick* troupe_tick_new(void);
TROUPE_API void troupe_tick_free(troupe_tick* tick);

// Each adds a move. A flow makes at most one in a tick.
TROUPE_API troupe_code troupe_tick_choose(troupe_tick* tick, troupe_turn_id offer, size_t choice);
TROUPE_API troupe_code troupe_tick_jump(troupe_tick* tick, troupe_flow_id flow, const char* knot,
                                        const troupe_value* arguments);
TROUPE_API troupe_code troupe_tick_interrupt(troupe_tick* tick, troupe_flow_id flow, const char* knot,
                                             const troupe_value* arguments);
TROUPE_API troupe_code troupe_tick_resolve(troupe_tick* tick, troupe_turn_id call, const troupe_value* result);

/// Takes the moves out of `tick` and makes them, and advances each flow that is ready or has woken. The result is the
/// same for any number of threads. Adding moves leaves the views of a result valid.
TROUPE_API troupe_code troupe_world_tick(troupe_world* world, troupe_tick* tick, troupe_pace pace, troupe_future* when);

// Accessors: a turn for each flow that ran, in flow order, and the moves that could not be made.
TROUPE_API size_t troupe_tick_turn_count(const troupe_tick* tick);
TROUPE_API const troupe_turn* troupe_tick_turn(const troupe_tick* tick, size_t index);
TROUPE_API size_t troupe_tick_refused_count(const troupe_tick* tick);
TROUPE_API troupe_flow_id troupe_tick_refused_flow(const troupe_tick* tick, size_t index);
TROUPE_API troupe_code troupe_tick_refused_code(const troupe_tick* tick, size_t index);
TROUPE_API const char* troupe_tick_refused_message(const troupe_tick* tick, size_t index, size_t* size);

/// @}

/// @name Saves, and the reports of loads
/// @{

TROUPE_API troupe_save* troupe_save_new(void);
TROUPE_API void troupe_save_free(troupe_save* save);
/// An accessor. A save is JSON text.
TROUPE_API const char* troupe_save_data(const troupe_save* save, size_t* size);
/// Fills `messages` with a string for each resource whose `save_key` failed, and which a load will lose.
TROUPE_API troupe_code troupe_save_failures(const troupe_save* save, troupe_value* messages);
/// Replaces a file whole or not at all, and syncs it to the disk.
TROUPE_API troupe_code troupe_save_write(const troupe_save* save, const char* path);
TROUPE_API troupe_code troupe_save_read(troupe_save* save, const char* path);

typedef struct troupe_load_options {
  size_t size;
  const char* recovery_knot;    ///< Where a flow that cannot resume goes on. Without one, it is ended.
  const troupe_value* renames;  ///< A map from old names of variables and knots to new ones.
  size_t most_bytes;            ///< The default is 16 GiB.
  int32_t strict_kinds;         ///< A handle of a kind that the world lacks fails the load.
  int32_t drop_carried;         ///< Forgets state that the story has no place for, which later saves would carry along.
} troupe_load_options;

// A load is all or nothing. It also takes a save of C# ink or inkjs. Its `report` may be NULL.

/// The world, its flows and its resources, at one moment.
TROUPE_API troupe_code troupe_world_save(troupe_world* world, troupe_save* save, troupe_future* when);
/// The world's flows are then those of the save, with the ids and keys that they had.
TROUPE_API troupe_code troupe_world_load(troupe_world* world, const char* data, size_t size,
                                         const troupe_load_options* options, troupe_report* report,
                                         troupe_future* when);
/// Carries the world over to an edited story, and keeps its live resources.
TROUPE_API troupe_code troupe_world_reload(troupe_world* world, const troupe_story* story,
                                           const troupe_load_options* options, troupe_report* report,
                                           troupe_future* when);
/// One flow's place and Local state, with nothing of the world's.
TROUPE_API troupe_code troupe_flow_save(troupe_world* world, troupe_flow_id flow, troupe_save* save,
                                        troupe_future* when);
TROUPE_API troupe_code troupe_flow_load(troupe_world* world, troupe_flow_id flow, const char* data, size_t size,
                                        const troupe_load_options* options, troupe_report* report, troupe_future* when);
/// What loading a save into a story would report, with no world.
TROUPE_API troupe_code troupe_story_preview_load(const troupe_story* story, const char* data, size_t size,
                                                 const troupe_load_options* options, troupe_report* report);

TROUPE_API troupe_report* troupe_report_new(void);
TROUPE_API void troupe_report_free(troupe_report* report);
/// Each fills `sentences` with an array of strings: what the story could not use, or what was carried across an edit.
TROUPE_API troupe_code troupe_report_losses(const troupe_report* report, troupe_value* sentences);
TROUPE_API troupe_code troupe_report_adjustments(const troupe_report* report, troupe_value* sentences);
/// Fills `json` with a string that has every detail, under the names in <troupe/save.hpp>.
TROUPE_API troupe_code troupe_report_json(const troupe_report* report, troupe_value* json);

// Accessors of the loaded flows, in the order of their ids.
TROUPE_API size_t troupe_report_flow_count(const troupe_report* report);
TROUPE_API troupe_flow_id troupe_report_flow(const troupe_report* report, size_t index);
/// If not, it kept its variables and lost its place.
TROUPE_API int troupe_report_flow_resumed(const troupe_report* report, size_t index);

/// @}

// NOLINTEND(modernize-use-using, readability-identifier-naming, performance-no-int-to-ptr)

#ifdef __cplusplus
}
#endif

#endif
