using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>
    /// One story's shared state and its flows. One thread at a time may use a direct world, and any number a threaded
    /// one. Dispose of it, since no finalizer does.
    /// </summary>
    public sealed class World : IDisposable
    {
        private const ulong NoFlow = 0;

        private readonly Kinds kinds;

        internal World(IntPtr world, Kinds kinds, LoopWorlds loop)
        {
            this.kinds = kinds;
            Id = troupe_world_id(world);
            Native = Owned.FreedOutsideCallbacks(world, troupe_world_free);
            Loop = loop;
            loop?.Add(this);
        }

        internal ulong Id { get; }

        internal Owned Native { get; }

        /// <summary>Of the loop that gets its turns; or null.</summary>
        internal LoopWorlds Loop { get; }

        /// <summary>A World variable.</summary>
        public object this[string variable]
        {
            get => Get(NoFlow, variable);
            set => Set(NoFlow, variable, value);
        }

        /// <summary>A flow at a knot, or at the start of the story. Its key finds it again after a load.</summary>
        public Flow Spawn(string knot = null, string key = null, int? seed = null, object[] arguments = null,
            string language = null)
        {
            using (var given = new Value(arguments ?? Array.Empty<object>()))
            {
                var options = new SpawnOptions
                {
                    Size = SizeOf<SpawnOptions>(),
                    Knot = knot,
                    Key = key,
                    Arguments = given.Pointer,
                    HasSeed = seed.HasValue ? 1 : 0,
                    Seed = seed ?? 0,
                    Language = language
                };
                Check(troupe_world_spawn(Native, ref options, out ulong flow));
                return new Flow(this, flow);
            }
        }

        /// <summary>The flow with a key, or null.</summary>
        public Flow Find(string key)
        {
            ErrorCode code = troupe_world_find(Native, key, out ulong flow);
            if (code == ErrorCode.UnknownName) return null;
            Check(code);
            return new Flow(this, flow);
        }

        /// <summary>The flow with an id, such as a turn's. If there is none, its calls fail as <c>Gone</c>.</summary>
        public Flow FlowOf(ulong id) => new Flow(this, id);

        /// <summary>Oldest first.</summary>
        public IReadOnlyList<Flow> Flows()
        {
            for (var ids = Array.Empty<ulong>(); ;)
            {
                Check(troupe_world_flows(Native, ids, (Size)ids.Length, out Size count));
                if ((int)count <= ids.Length) return Value.Each(count, index => FlowOf(ids[(int)index]));
                ids = new ulong[(int)count];
            }
        }

        /// <summary>
        /// Gives the name and value of a variable, or of any for null, on the thread that changed it. Returns what to
        /// give <c>Unobserve</c>.
        /// </summary>
        public ulong Observe(string variable, Action<string, object> observer)
        {
            if (observer == null) throw new ArgumentNullException(nameof(observer));
            var target = new Callbacks.Target
            {
                Hear = pointer =>
                {
                    var change = Marshal.PtrToStructure<Event>(pointer);
                    observer(Marshal.PtrToStringUTF8(change.Variable), Value.Read(change.Value));
                }
            };
            Check(troupe_world_observe(Native, variable, Callbacks.Hear, Callbacks.Keep(target), Callbacks.Release,
                out ulong id));
            return id;
        }

        /// <summary>A call that has already begun may still finish.</summary>
        public void Unobserve(ulong observer) => Check(troupe_world_unobserve(Native, observer));

        /// <summary>Gives an object a handle, to pass to the story.</summary>
        public Handle Mint(string kind, object resource) =>
            (Handle)WithRegistry(kind, (registry, handle) => kinds.Mint(kind, registry, resource, handle));

        /// <summary>The handle that an object has already, or null. It looks through all of the kind's.</summary>
        public Handle HandleOf(string kind, object resource) =>
            (Handle)WithRegistry(kind, (registry, handle) => Kinds.Find(registry, resource, handle));

        /// <summary>The object that a handle names, or null if it is dead.</summary>
        public T Resource<T>(Handle handle) where T : class
        {
            object found = null;
            WithRegistryOf(handle, (registry, value) =>
            {
                IntPtr resource = troupe_registry_get(registry, value);
                if (resource != IntPtr.Zero) found = Callbacks.Kept(resource);
            });
            return (T)found;
        }

        /// <summary>For an object that has left the game: every copy of its handle is dead from then on.</summary>
        public void Remove(Handle handle) =>
            WithRegistryOf(handle, (registry, value) => Check(troupe_registry_remove(registry, value)));

        /// <summary>Destroys each object that nothing holds, as the end of any flow does.</summary>
        public void Collect() => Check(troupe_world_collect(Native, Wait));

        /// <summary>
        /// The world, its flows and its objects, as JSON text. If a kind's <c>saveKey</c> throws, so does this, since
        /// a load would lose that object.
        /// </summary>
        public string Save()
        {
            using (var save = new Owned(troupe_save_new(), troupe_save_free))
            {
                Check(troupe_world_save(Native, save, Wait));
                string[] failures = Value.StringsFrom(messages => troupe_save_failures(save, messages));
                if (failures.Length != 0) throw new TroupeException(ErrorCode.BadBinding, string.Join("; ", failures));
                return TextOf(troupe_save_data(save, out Size size), ref size);
            }
        }

        /// <summary>
        /// Replaces all of those with a save, which may be one of C# ink; or throws and changes nothing. A flow that
        /// cannot resume goes on at <paramref name="recoveryKnot"/>, or else is ended.
        /// </summary>
        public LoadReport Load(string save, string recoveryKnot = null)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(save);
            LoadOptions options = RecoveringAt(recoveryKnot);
            return new LoadReport(
                report => troupe_world_load(Native, bytes, (Size)bytes.Length, ref options, report, Wait));
        }

        /// <summary>Carries the world over to an edited story, and keeps its objects.</summary>
        public LoadReport Reload(Story story, string recoveryKnot = null)
        {
            LoadOptions options = RecoveringAt(recoveryKnot);
            return new LoadReport(
                report => troupe_world_reload(Native, story?.Native ?? Owned.None, ref options, report, Wait));
        }

        /// <summary>Despawns its flows, and destroys its objects. A loop drops the turns that it has of it.</summary>
        public void Dispose()
        {
            Loop?.Remove(this);
            Native.Dispose();
        }

        internal object Get(ulong flow, string variable) =>
            Value.From(value => troupe_variable_get(Native, flow, variable, value, Wait));

        internal void Set(ulong flow, string variable, object content)
        {
            using (var value = new Value(content))
                Check(troupe_variable_set(Native, flow, variable, value.Pointer, Wait));
        }

        private static LoadOptions RecoveringAt(string knot) =>
            new LoadOptions { Size = SizeOf<LoadOptions>(), RecoveryKnot = knot };

        private object WithRegistry(string kind, Action<IntPtr, IntPtr> use)
        {
            using (var result = new Value())
            {
                Callbacks.During(new Callbacks.Target { Fill = use },
                    user => troupe_world_with_registry(Native, kind, Callbacks.Fill, user, result.Pointer, Wait));
                return Value.Read(result.Pointer);
            }
        }

        private void WithRegistryOf(Handle handle, Action<IntPtr, IntPtr> use)
        {
            if (handle == null) throw new ArgumentNullException(nameof(handle));
            using (var value = new Value(handle))
                WithRegistry(handle.Kind, (registry, _) => use(registry, value.Pointer));
        }
    }
}
