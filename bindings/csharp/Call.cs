using System;
using System.Collections.Generic;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>The call that a binding is serving. It is valid until the binding returns.</summary>
    public sealed class Call
    {
        private readonly List<Handle> handles = new List<Handle>();
        private IntPtr native;

        private Call(IntPtr native) { this.native = native; }

        /// <summary>The flow that made it.</summary>
        public ulong FlowId => troupe_call_flow(Native);

        /// <summary>How many arguments the story passed.</summary>
        public int Count => (int)troupe_call_argument_count(Native);

        private IntPtr Native =>
            native != IntPtr.Zero ? native : throw new InvalidOperationException("the call's binding has returned");

        /// <summary>An argument, from 0. It has the type that the binding's parameters name.</summary>
        public T Get<T>(int index) => (T)Value.Read(troupe_call_argument(Native, (Size)index), handles);

        /// <summary>The game's object, for a parameter that names its kind.</summary>
        public T Resource<T>(int index) where T : class =>
            (T)Callbacks.Kept(Checked(troupe_call_resource(Native, (Size)index)));

        /// <summary>In an action that reaches the kind: gives the story an object to hold.</summary>
        public Handle Mint(string kind, object resource)
        {
            using (var handle = new Value())
            {
                MintIn(RegistryOf(kind), resource, handle.Pointer);
                return (Handle)Value.Read(handle.Pointer, handles);
            }
        }

        /// <summary>In an action that reaches its kind: every copy of the handle is dead from then on.</summary>
        public void Remove(Handle handle)
        {
            if (handle == null) throw new ArgumentNullException(nameof(handle));
            using (var value = new Value(handle)) Check(troupe_registry_remove(RegistryOf(handle.Kind), value.Pointer));
        }

        internal static void MintIn(IntPtr registry, object resource, IntPtr handle)
        {
            if (resource == null) throw new ArgumentNullException(nameof(resource));
            Check(troupe_registry_mint(registry, Callbacks.Keep(resource), handle));
        }

        internal static void Serve(Func<Call, object> function, IntPtr native, IntPtr result)
        {
            var call = new Call(native);
            try { Value.Write(result, function(call)); }
            finally
            {
                call.native = IntPtr.Zero;
                foreach (Handle handle in call.handles) handle.Dispose();
            }
        }

        private IntPtr RegistryOf(string kind) => Checked(troupe_call_registry(Native, kind));
    }
}
