using System;
using System.Runtime.InteropServices;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>The worker threads of threaded worlds. Dispose of it, since no finalizer does.</summary>
    public sealed class Runtime : IDisposable
    {
        /// <summary>The default is one thread a core.</summary>
        public Runtime(int threads = 0)
        {
            if (threads < 0) throw new ArgumentOutOfRangeException(nameof(threads));
            var options = new RuntimeOptions
            {
                Size = SizeOf<RuntimeOptions>(),
                Threads = threads,
                OnError = Callbacks.Report
            };
            Check(troupe_runtime_new(ref options, out IntPtr runtime));
            Native = Owned.FreedOutsideCallbacks(runtime, troupe_runtime_free);
            Shutdown.Add(this);
        }

        internal Owned Native { get; }

        /// <summary>Stops its worlds, and waits for its threads.</summary>
        public void Dispose()
        {
            Shutdown.Remove(this);
            Native.Dispose();
        }
    }

    /// <summary>
    /// The game thread's place in Troupe: it runs what is pinned to it, and queues threaded worlds' turns. Only the
    /// thread that made it may use it. Dispose of it, since no finalizer does.
    /// </summary>
    public sealed class FrameLoop : IDisposable
    {
        /// <summary>Make it on the game's thread.</summary>
        public FrameLoop()
        {
            Check(troupe_loop_new(out IntPtr loop));
            Native = Owned.WithoutFinalizer(loop, troupe_loop_free);
            Shutdown.Add(this);
        }

        internal Owned Native { get; }

        internal LoopWorlds Worlds { get; } = new LoopWorlds();

        /// <summary>
        /// Runs pinned work, and gives the queued turns, until there are none or the budget is spent. Turns from before
        /// a load are left out, and so are those of a world that has been disposed of. What <paramref name="onTurn"/>
        /// throws goes to <c>Errors.Listener</c>.
        /// </summary>
        public void Drain(TimeSpan budget, Action<Turn> onTurn)
        {
            if (onTurn == null) throw new ArgumentNullException(nameof(onTurn));
            var target = new Callbacks.Target
            {
                Hear = pointer =>
                {
                    var happened = Marshal.PtrToStructure<Event>(pointer);
                    bool stands = happened.Turn != IntPtr.Zero && happened.Superseded == 0;
                    if (stands && Worlds.TryFind(happened.World, out World world))
                        onTurn(new Turn(world, happened.Turn, happened.Restored != 0));
                }
            };
            long nanoseconds = Math.Min(budget.Ticks, long.MaxValue / 100) * 100;
            Callbacks.During(target, user => troupe_loop_drain(Native, nanoseconds, Callbacks.Hear, user));
        }

        /// <summary>Stops the worlds that use it.</summary>
        public void Dispose()
        {
            Shutdown.Remove(this);
            Native.Dispose();
        }
    }
}
