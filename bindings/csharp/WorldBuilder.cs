using System;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>What a world's flows share: variables, everything or nothing.</summary>
    public enum Policy { Globals, Shared, Isolated }

    /// <summary>
    /// Describes a world, and can start any number. A binding's <c>parameters</c> are as in troupe.h, such as
    /// <c>"Npc, int"</c>, and <c>kinds</c> names any other kinds that it mints. What a binding throws faults its flow.
    /// </summary>
    public sealed class WorldBuilder : IDisposable
    {
        private readonly Owned native;
        private readonly Kinds kindTypes = new Kinds();
        private LoopWorlds eventLoop;

        /// <summary>The story may be disposed of afterwards.</summary>
        public WorldBuilder(Story story)
        {
            if (story == null) throw new ArgumentNullException(nameof(story));
            Check(troupe_builder_new(story.Native, out IntPtr builder));
            native = new Owned(builder, troupe_builder_free);
        }

        /// <summary>The default is <c>Globals</c>.</summary>
        public WorldBuilder Policy(Policy policy) => After(troupe_builder_policy(native, policy));

        /// <summary>Makes the flows' own seeds the same in every run.</summary>
        public WorldBuilder Seed(ulong seed) => After(troupe_builder_seed(native, seed));

        /// <summary>Lets an unbound external run the ink function of its name; or lets all.</summary>
        public WorldBuilder Fallback(string name = null) => After(troupe_builder_fallback(native, name));

        /// <summary>Binds <c>timer_start(seconds)</c> and <c>timer_left(timer)</c>.</summary>
        public WorldBuilder Timers() => After(troupe_builder_timers(native));

        /// <summary>Queues a threaded world's turns for a loop to drain.</summary>
        public WorldBuilder EventsTo(FrameLoop loop)
        {
            Check(troupe_builder_events_to(native, loop?.Native ?? Owned.None, Size.Zero));
            eventLoop = loop.Worlds;
            return this;
        }

        /// <summary>
        /// Adds a kind of object that stories can hold. <paramref name="saveKey"/> gives an object's recipe as an ink
        /// value, and <paramref name="resolve"/> rebuilds it; a null from either leaves its handles dead after a load.
        /// <paramref name="destroy"/> hears once that no story holds it any more.
        /// </summary>
        public WorldBuilder Kind<T>(string name, Func<T, object> saveKey, Func<object, T> resolve,
            Action<T> destroy = null, FrameLoop pinnedTo = null) where T : class
        {
            var kind = new Kind
            {
                PinnedTo = PointerOf(pinnedTo),
                Size = SizeOf<Kind>(),
                Name = name,
                Release = Callbacks.Release,
                Destroy = Callbacks.Destroy,
                SaveKey = saveKey != null ? Callbacks.SaveKey : null,
                Resolve = resolve != null ? Callbacks.Resolve : null,
                User = Callbacks.Keep(new Callbacks.Target
                {
                    Hear = resource => destroy?.Invoke((T)Callbacks.Kept(resource)),
                    Fill = (resource, key) => Value.Write(key, saveKey((T)Callbacks.Kept(resource))),
                    Resolve = key => resolve(Value.Read(key))
                })
            };
            Check(troupe_builder_kind(native, ref kind));
            kindTypes.Add(name, typeof(T));
            return this;
        }

        /// <summary>It depends only on its arguments, and may run again.</summary>
        public WorldBuilder Pure(string name, string parameters, Func<Call, object> function) =>
            Bind(BindingType.Pure, name, parameters, function);

        /// <summary>It reads the game, and may run again. For a dead handle, the story gets <c>ifDead</c>.</summary>
        public WorldBuilder Query(string name, string parameters, Func<Call, object> function, object ifDead = null,
            FrameLoop pinnedTo = null) =>
            Bind(BindingType.Query, name, parameters, function, null, ifDead, pinnedTo);

        /// <summary>It runs once, in story order, and may change things.</summary>
        public WorldBuilder Action(string name, string parameters, Func<Call, object> function, string kinds = null,
            object ifDead = null, FrameLoop pinnedTo = null) =>
            Bind(BindingType.Action, name, parameters, function, kinds, ifDead, pinnedTo);

        /// <summary>An action with no result.</summary>
        public WorldBuilder Action(string name, string parameters, Action<Call> function, string kinds = null,
            FrameLoop pinnedTo = null)
        {
            if (function == null) throw new ArgumentNullException(nameof(function));
            return Action(name, parameters, call => { function(call); return null; }, kinds, null, pinnedTo);
        }

        /// <summary>Its calls arrive in <c>Turn.Cues</c>.</summary>
        public WorldBuilder Cue(string name, string parameters = null) => Bind(BindingType.Cue, name, parameters, null);

        /// <summary>Its call arrives in <c>Turn.Call</c>, and the flow waits for <c>Flow.Resolve</c>.</summary>
        public WorldBuilder Async(string name, string parameters = null) =>
            Bind(BindingType.Async, name, parameters, null);

        /// <summary>With a runtime each flow is an actor. Without one, all runs on the caller's thread.</summary>
        public World Start(Runtime runtime = null)
        {
            Check(troupe_world_start(native, runtime?.Native ?? Owned.None, out IntPtr world));
            return new World(world, kindTypes, eventLoop);
        }

        /// <summary>Its worlds go on working.</summary>
        public void Dispose() => native.Dispose();

        private static IntPtr PointerOf(FrameLoop loop) => loop?.Native.Pointer ?? IntPtr.Zero;

        private WorldBuilder Bind(BindingType type, string name, string parameters, Func<Call, object> function,
            string kinds = null, object ifDead = null, FrameLoop pinnedTo = null)
        {
            Kinds types = kindTypes;  // So that C does not keep the builder from its finalizer.
            using (var dead = new Value(ifDead))
            {
                var binding = new Binding
                {
                    PinnedTo = PointerOf(pinnedTo),
                    Size = SizeOf<Binding>(),
                    Name = name,
                    Type = type,
                    Function = function != null ? Callbacks.Fill : null,
                    Release = Callbacks.Release,
                    Parameters = parameters,
                    Kinds = kinds,
                    IfDead = dead.Pointer,
                    User = Callbacks.Keep(
                        new Callbacks.Target { Fill = (call, result) => Call.Serve(function, types, call, result) })
                };
                return After(troupe_builder_bind(native, ref binding));
            }
        }

        private WorldBuilder After(ErrorCode code)
        {
            Check(code);
            return this;
        }
    }
}
