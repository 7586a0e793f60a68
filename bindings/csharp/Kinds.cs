using System;
using System.Collections.Concurrent;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>The type of each of a builder's kinds, and what bindings and worlds both do with a registry.</summary>
    internal sealed class Kinds
    {
        private readonly ConcurrentDictionary<string, Type> types = new ConcurrentDictionary<string, Type>();

        public void Add(string kind, Type type) => types[kind] = type;

        public void Mint(string kind, IntPtr registry, object resource, IntPtr handle)
        {
            if (resource == null) throw new ArgumentNullException(nameof(resource));
            Type type = types[kind];
            if (!type.IsInstanceOfType(resource))
                throw new ArgumentException($"the kind '{kind}' holds a {type}, and not a {resource.GetType()}");
            Check(troupe_registry_mint(registry, Callbacks.Keep(resource), handle));
        }

        public static void Find(IntPtr registry, object resource, IntPtr handle) =>
            Callbacks.During(resource, user => troupe_registry_find(registry, Callbacks.IsSame, user, handle));
    }
}
