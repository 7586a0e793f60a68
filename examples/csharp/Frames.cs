// A threaded world under a frame loop that never blocks, with a cue and an async call.

using System;
using System.Threading;
using Troupe;

internal static class Frames
{
    private const string Dice = @"
EXTERNAL play(sound)
EXTERNAL roll(sides)
~ play(""rattle"")
~ temp rolled = roll(6)
You roll {rolled}.";

    private static bool playing = true;

    private static void Show(Turn turn)
    {
        foreach (Cue cue in turn.Cues) Console.WriteLine($"({cue.Arguments[0]})");
        if (turn.Restored) return;  // After a load, it has only the cues that the save still owed.
        foreach (Line line in turn.Lines) Console.WriteLine(line.Text);
        if (turn.Call != null) turn.World.FlowOf(turn.FlowId).Posted.Resolve(turn.Call, 4);
        else playing = false;
    }

    private static void Render() => Thread.Sleep(16);

    private static void Main()
    {
        using (Story story = Story.FromSource(Dice))
        using (var loop = new FrameLoop())
        using (var runtime = new Runtime())
        using (WorldBuilder builder = new WorldBuilder(story).Cue("play", "string").Async("roll", "int").EventsTo(loop))
        using (World world = builder.Start(runtime))
        {
            world.Spawn().Posted.Advance();  // This returns at once.
            for (; playing; Render()) loop.Drain(TimeSpan.FromMilliseconds(2), Show);
        }
    }
}
