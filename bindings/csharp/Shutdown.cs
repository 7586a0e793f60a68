using System;
using System.Collections.Concurrent;
using System.Linq;

namespace Troupe
{
    /// <summary>
    /// Disposes of the loops and runtimes that the game has not. Mono would wait for ever for their workers, when it
    /// exits or unloads a domain.
    /// </summary>
    internal static class Shutdown
    {
        private static readonly ConcurrentDictionary<IDisposable, bool> Live = Subscribe();

        public static void Add(IDisposable live) => Live[live] = true;

        public static void Remove(IDisposable live) => Live.TryRemove(live, out bool _);

        private static ConcurrentDictionary<IDisposable, bool> Subscribe()
        {
            var handler = new EventHandler(DisposeOfAll);
            AppDomain.CurrentDomain.DomainUnload += handler;
            // .NET waits for no such thread, and raises this while the game's own is blocked.
            if (Type.GetType("Mono.Runtime") != null) AppDomain.CurrentDomain.ProcessExit += handler;
            return new ConcurrentDictionary<IDisposable, bool>();
        }

        private static void DisposeOfAll(object sender, EventArgs unused)
        {
            // Loops go first, since a runtime would wait for the work that is pinned to them.
            foreach (IDisposable live in Live.Keys.OrderBy(one => one is Runtime)) live.Dispose();
        }
    }
}
