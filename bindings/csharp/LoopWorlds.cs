using System.Collections.Concurrent;

namespace Troupe
{
    /// <summary>The live worlds whose turns one loop gets.</summary>
    internal sealed class LoopWorlds
    {
        private readonly ConcurrentDictionary<ulong, World> worlds = new ConcurrentDictionary<ulong, World>();

        public void Add(World world) => worlds[world.Id] = world;

        public bool TryFind(ulong id, out World world) => worlds.TryGetValue(id, out world);

        /// <summary>A world of a later runtime may have taken its id.</summary>
        public void Remove(World world)
        {
            if (TryFind(world.Id, out World known) && known == world) worlds.TryRemove(world.Id, out known);
        }
    }
}
