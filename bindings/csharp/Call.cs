using System;
using System.Collections.Generic;
using System.Globalization;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>The call that a binding is serving. It is valid until the binding returns.</summary>
    public sealed class Call
    {
        private readonly List<Handle> handles = new List<Handle>();
        private readonly Kinds kinds;
        private IntPtr native;

        private Call(Kinds kinds, IntPtr native)
        {
            this.kinds = kinds;
            this.native = native;
        }

        /// <summary>The flow that made it.</summary>
        public ulong FlowId => troupe_call_flow(Native);

        /// <summary>How many arguments the story passed.</summary>
        public int Count => (int)troupe_call_argument_count(Native);

        private IntPtr Native =>
            native != IntPtr.Zero ? native : throw new InvalidOperationException("the call's binding has returned");

        /// <summary>An argument, from 0, as the type that the parameters name, or as a wider number.</summary>
        public T Get<T>(int index)
        {
            object argument = Value.Read(troupe_call_argument(Native, (Size)index), handles);
            if (argument is T exact) return exact;
            if (argument == null && default(T) == null) return default(T);
            bool widens = typeof(T) == typeof(double) ? argument is int || argument is float
                : argument is int && (typeof(T) == typeof(long) || typeof(T) == typeof(float));
            if (widens) return (T)Convert.ChangeType(argument, typeof(T), CultureInfo.InvariantCulture);
            throw new InvalidCastException(
                $"argument {index} is a {argument?.GetType().Name ?? "null"}, which Get<{typeof(T).Name}> cannot give");
        }

        /// <summary>The game's object, for a parameter that names its kind.</summary>
        public T Resource<T>(int index) where T : class =>
            (T)Callbacks.Kept(Checked(troupe_call_resource(Native, (Size)index)));

        /// <summary>In an action that reaches the kind: gives the story an object to hold.</summary>
        public Handle Mint(string kind, object resource) =>
            HandleFrom(handle => kinds.Mint(kind, RegistryOf(kind), resource, handle));

        /// <summary>The handle that an object has already, or null. It looks through all of the kind's.</summary>
        public Handle HandleOf(string kind, object resource) =>
            HandleFrom(handle => Kinds.Find(RegistryOf(kind), resource, handle));

        /// <summary>In an action that reaches its kind: every copy of the handle is dead from then on.</summary>
        public void Remove(Handle handle)
        {
            if (handle == null) throw new ArgumentNullException(nameof(handle));
            using (var value = new Value(handle)) Check(troupe_registry_remove(RegistryOf(handle.Kind), value.Pointer));
        }

        internal static void Serve(Func<Call, object> function, Kinds kinds, IntPtr native, IntPtr result)
        {
            var call = new Call(kinds, native);
            try { Value.Write(result, function(call)); }
            finally
            {
                call.native = IntPtr.Zero;
                foreach (Handle handle in call.handles) handle.Dispose();
            }
        }

        private Handle HandleFrom(Action<IntPtr> fill)
        {
            using (var handle = new Value())
            {
                fill(handle.Pointer);
                return (Handle)Value.Read(handle.Pointer, handles);
            }
        }

        private IntPtr RegistryOf(string kind) => Checked(troupe_call_registry(Native, kind));
    }
}
