using System;
using System.Runtime.InteropServices;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>The functions of troupe.h that the binding uses. That header has their contracts.</summary>
    internal static partial class NativeMethods
    {
#if TROUPE_LOCALE
        private const string Library = "troupe_c_locale";
#else
        private const string Library = "troupe_c";
#endif
        private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        [DllImport(Library)] public static extern IntPtr troupe_error_message();
        [DllImport(Library)] public static extern ErrorCode troupe_error_code();
        [DllImport(Library)] public static extern void troupe_error_clear();
        [DllImport(Library)] public static extern ErrorCode troupe_fail([MarshalAs(Utf8)] string message);

        [DllImport(Library)] public static extern IntPtr troupe_value_new();
        [DllImport(Library)] public static extern void troupe_value_free(IntPtr value);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set(IntPtr value, IntPtr other);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set(IntPtr value, Owned other);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_null(IntPtr value);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_bool(IntPtr value, int truth);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_int(IntPtr value, int number);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_float(IntPtr value, float number);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_string(
            IntPtr value, byte[] text, Size size);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_list(
            IntPtr value, IntPtr[] items, Size count);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_divert(
            IntPtr value, [MarshalAs(Utf8)] string path);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_handle(
            IntPtr value, [MarshalAs(Utf8)] string kind, ulong id);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_array(IntPtr value);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_map(IntPtr value);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_record(
            IntPtr value, [MarshalAs(Utf8)] string type);
        [DllImport(Library)] public static extern ErrorCode troupe_value_set_closure(
            IntPtr value, [MarshalAs(Utf8)] string function);
        [DllImport(Library)] public static extern ErrorCode troupe_value_append(IntPtr value, IntPtr item);
        [DllImport(Library)] public static extern ErrorCode troupe_value_put(IntPtr value, IntPtr key, IntPtr item);
        [DllImport(Library)] public static extern InkType troupe_value_type(IntPtr value);
        [DllImport(Library)] public static extern int troupe_value_bool(IntPtr value);
        [DllImport(Library)] public static extern int troupe_value_int(IntPtr value);
        [DllImport(Library)] public static extern float troupe_value_float(IntPtr value);
        [DllImport(Library)] public static extern IntPtr troupe_value_string(IntPtr value, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_value_name(IntPtr value, out Size size);
        [DllImport(Library)] public static extern ulong troupe_value_handle_id(IntPtr value);
        [DllImport(Library)] public static extern Size troupe_value_count(IntPtr value);
        [DllImport(Library)] public static extern IntPtr troupe_value_list_item(
            IntPtr value, Size index, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_value_item(IntPtr value, Size index);
        [DllImport(Library)] public static extern IntPtr troupe_value_find(IntPtr value, IntPtr key);
        [DllImport(Library)] public static extern ErrorCode troupe_value_keys(IntPtr value, IntPtr keys);

        [DllImport(Library)] public static extern ErrorCode troupe_story_load(
            [MarshalAs(Utf8)] string path, ref StoryOptions options, out IntPtr story);
        [DllImport(Library)] public static extern ErrorCode troupe_story_from_source(
            byte[] source, Size size, [MarshalAs(Utf8)] string name, ref StoryOptions options, out IntPtr story);
        [DllImport(Library)] public static extern ErrorCode troupe_story_from_json(
            byte[] json, Size size, ref StoryOptions options, out IntPtr story);
        [DllImport(Library)] public static extern void troupe_story_free(IntPtr story);
        [DllImport(Library)] public static extern ErrorCode troupe_story_tags(
            Owned story, [MarshalAs(Utf8)] string knot, IntPtr tags);

        [DllImport(Library)] public static extern IntPtr troupe_turn_new();
        [DllImport(Library)] public static extern void troupe_turn_free(IntPtr turn);
        [DllImport(Library)] public static extern ErrorCode troupe_turn_summarize(
            IntPtr turn, ref TurnSummary summary, [Out] TextView[] texts, Size capacity);
        [DllImport(Library)] public static extern IntPtr troupe_turn_line_tag(
            IntPtr turn, Size line, Size tag, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_turn_choice_tag(
            IntPtr turn, Size choice, Size tag, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_turn_cue_name(IntPtr turn, Size cue, out Size size);
        [DllImport(Library)] public static extern Size troupe_turn_cue_position(IntPtr turn, Size cue);
        [DllImport(Library)] public static extern Size troupe_turn_cue_argument_count(IntPtr turn, Size cue);
        [DllImport(Library)] public static extern IntPtr troupe_turn_cue_argument(IntPtr turn, Size cue, Size argument);
        [DllImport(Library)] public static extern IntPtr troupe_turn_async_name(IntPtr turn, out Size size);
        [DllImport(Library)] public static extern Size troupe_turn_async_argument_count(IntPtr turn);
        [DllImport(Library)] public static extern IntPtr troupe_turn_async_argument(IntPtr turn, Size argument);
        [DllImport(Library)] public static extern IntPtr troupe_turn_error(IntPtr turn, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_turn_warning(IntPtr turn, Size warning, out Size size);

        [DllImport(Library)] public static extern ErrorCode troupe_runtime_new(
            ref RuntimeOptions options, out IntPtr runtime);
        [DllImport(Library)] public static extern ErrorCode troupe_runtime_free(IntPtr runtime);
        [DllImport(Library)] public static extern ErrorCode troupe_loop_new(out IntPtr loop);
        [DllImport(Library)] public static extern ErrorCode troupe_loop_free(IntPtr loop);
        [DllImport(Library)] public static extern ErrorCode troupe_loop_drain(
            Owned loop, long budget, EventFunction onEvent, IntPtr user);

        [DllImport(Library)] public static extern ErrorCode troupe_registry_mint(
            IntPtr registry, IntPtr resource, IntPtr handle);
        [DllImport(Library)] public static extern IntPtr troupe_registry_get(IntPtr registry, IntPtr handle);
        [DllImport(Library)] public static extern ErrorCode troupe_registry_remove(IntPtr registry, IntPtr handle);
        [DllImport(Library)] public static extern ErrorCode troupe_registry_find(
            IntPtr registry, MatchFunction matches, IntPtr user, IntPtr handle);
        [DllImport(Library)] public static extern Size troupe_call_argument_count(IntPtr call);
        [DllImport(Library)] public static extern IntPtr troupe_call_argument(IntPtr call, Size argument);
        [DllImport(Library)] public static extern IntPtr troupe_call_resource(IntPtr call, Size argument);
        [DllImport(Library)] public static extern IntPtr troupe_call_registry(
            IntPtr call, [MarshalAs(Utf8)] string kind);
        [DllImport(Library)] public static extern ulong troupe_call_flow(IntPtr call);

        [DllImport(Library)] public static extern ErrorCode troupe_builder_new(Owned story, out IntPtr builder);
        [DllImport(Library)] public static extern void troupe_builder_free(IntPtr builder);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_policy(Owned builder, Policy policy);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_seed(Owned builder, ulong seed);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_kind(Owned builder, ref Kind kind);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_timers(Owned builder);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_bind(Owned builder, ref Binding binding);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_fallback(
            Owned builder, [MarshalAs(Utf8)] string name);
        [DllImport(Library)] public static extern ErrorCode troupe_builder_events_to(
            Owned builder, Owned loop, Size mostEvents);

        [DllImport(Library)] public static extern ErrorCode troupe_world_start(
            Owned builder, Owned runtime, out IntPtr world);
        [DllImport(Library)] public static extern ErrorCode troupe_world_free(IntPtr world);
        [DllImport(Library)] public static extern ulong troupe_world_id(IntPtr world);
        [DllImport(Library)] public static extern ErrorCode troupe_world_spawn(
            Owned world, ref SpawnOptions options, out ulong flow);
        [DllImport(Library)] public static extern ErrorCode troupe_world_find(
            Owned world, [MarshalAs(Utf8)] string key, out ulong flow);
        [DllImport(Library)] public static extern ErrorCode troupe_world_flows(
            Owned world, [Out] ulong[] flows, Size capacity, out Size count);
        [DllImport(Library)] public static extern ErrorCode troupe_variable_get(
            Owned world, ulong flow, [MarshalAs(Utf8)] string name, IntPtr value, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_variable_set(
            Owned world, ulong flow, [MarshalAs(Utf8)] string name, IntPtr value, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_world_observe(
            Owned world, [MarshalAs(Utf8)] string name, EventFunction onChange, IntPtr user, ReleaseFunction release,
            out ulong observer);
        [DllImport(Library)] public static extern ErrorCode troupe_world_unobserve(Owned world, ulong observer);
        [DllImport(Library)] public static extern ErrorCode troupe_world_with_registry(
            Owned world, [MarshalAs(Utf8)] string kind, CallFunction function, IntPtr user, IntPtr result, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_world_collect(Owned world, IntPtr when);

        [DllImport(Library)] public static extern ErrorCode troupe_flow_advance(
            Owned world, ulong flow, Pace pace, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_choose(
            Owned world, TurnId offer, Size choice, Pace pace, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_jump(
            Owned world, ulong flow, [MarshalAs(Utf8)] string knot, IntPtr arguments, Pace pace, IntPtr turn,
            IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_interrupt(
            Owned world, ulong flow, [MarshalAs(Utf8)] string knot, IntPtr arguments, Pace pace, IntPtr turn,
            IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_call(
            Owned world, ulong flow, [MarshalAs(Utf8)] string function, IntPtr arguments, IntPtr result, IntPtr said,
            IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_resolve(
            Owned world, TurnId call, IntPtr result, Pace pace, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_fail(
            Owned world, TurnId call, [MarshalAs(Utf8)] string reason, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_last_turn(
            Owned world, ulong flow, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_visits(
            Owned world, ulong flow, [MarshalAs(Utf8)] string knot, out int visits, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_despawn(Owned world, ulong flow, IntPtr when);

        [DllImport(Library)] public static extern ErrorCode troupe_story_translate(
            Owned story, IntPtr[] catalogs, Size count, ref StoryOptions options, out IntPtr translation);
        [DllImport(Library)] public static extern ErrorCode troupe_story_languages(Owned story, IntPtr tags);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_set_language(
            Owned world, ulong flow, [MarshalAs(Utf8)] string tag, IntPtr turn, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_flow_language(
            Owned world, ulong flow, IntPtr tag, IntPtr when);
        [DllImport(Library)] public static extern IntPtr troupe_turn_utterance_id(
            IntPtr turn, Size index, out Size size);
        [DllImport(Library)] public static extern IntPtr troupe_turn_utterance_variant(
            IntPtr turn, Size index, out Size size);
        [DllImport(Library)] public static extern int troupe_turn_utterance_is_choice(IntPtr turn, Size index);
        [DllImport(Library)] public static extern Size troupe_turn_utterance_index(IntPtr turn, Size index);

        [DllImport(Library)] public static extern IntPtr troupe_save_new();
        [DllImport(Library)] public static extern void troupe_save_free(IntPtr save);
        [DllImport(Library)] public static extern IntPtr troupe_save_data(Owned save, out Size size);
        [DllImport(Library)] public static extern ErrorCode troupe_save_failures(Owned save, IntPtr messages);
        [DllImport(Library)] public static extern ErrorCode troupe_world_save(Owned world, Owned save, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_world_load(
            Owned world, byte[] data, Size size, ref LoadOptions options, Owned report, IntPtr when);
        [DllImport(Library)] public static extern ErrorCode troupe_world_reload(
            Owned world, Owned story, ref LoadOptions options, Owned report, IntPtr when);
        [DllImport(Library)] public static extern IntPtr troupe_report_new();
        [DllImport(Library)] public static extern void troupe_report_free(IntPtr report);
        [DllImport(Library)] public static extern ErrorCode troupe_report_losses(Owned report, IntPtr sentences);
        [DllImport(Library)] public static extern ErrorCode troupe_report_adjustments(Owned report, IntPtr sentences);
        [DllImport(Library)] public static extern ErrorCode troupe_report_json(Owned report, IntPtr json);
    }
}
