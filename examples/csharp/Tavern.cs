// A story that holds one of the game's objects by a handle, through a save and a load.

using System;
using Troupe;

internal sealed class Npc
{
    public string Name { get; set; }
    public int Health { get; set; } = 10;
}

internal static class Tavern
{
    private static WorldBuilder Describe(Story story) =>
        new WorldBuilder(story)
            .Kind("Npc",
                saveKey: (Npc npc) => new object[] { npc.Name, npc.Health },
                resolve: key => new Npc { Name = (string)((object[])key)[0], Health = (int)((object[])key)[1] })
            .Action("find_npc", "string", call => call.Mint("Npc", new Npc { Name = call.Get<string>(0) }),
                kinds: "Npc")
            .Query("npc_name", "Npc", call => call.Resource<Npc>(0).Name, ifDead: "Nobody")
            .Action("wound", "Npc, int", call =>
            {
                Npc npc = call.Resource<Npc>(0);
                npc.Health -= call.Get<int>(1);
                Console.WriteLine(npc.Health > 0 ? $"({npc.Name} has {npc.Health} left.)" : $"({npc.Name} is gone.)");
                if (npc.Health <= 0) call.Remove(call.Get<Handle>(0));
            });

    private static Turn Show(Turn turn)
    {
        foreach (Line line in turn.Lines) Console.WriteLine(line.Text);
        if (turn.Status == Status.Faulted) Console.Error.WriteLine(turn.Error);
        return turn;
    }

    private static void Main(string[] args)
    {
        using (Story story = Story.Load(args[0]))
        using (WorldBuilder builder = Describe(story))
        using (World world = builder.Start())
        {
            Flow player = world.Spawn(key: "player");
            Turn turn = Show(player.Advance());
            string save = world.Save();
            Show(player.Choose(turn.Choices[0]));

            Console.WriteLine("(Loading.)");
            foreach (string loss in world.Load(save).Losses) Console.WriteLine(loss);
            player = world.Find("player");
            turn = Show(player.Choose(player.LastTurn().Choices[0]));
            Show(player.Choose(turn.Choices[0]));
        }
    }
}
