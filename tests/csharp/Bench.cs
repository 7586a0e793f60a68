// The plays of `troupe bench --scope isolated --direct`, through the C# binding. It is a peer for `./dev bench`.
//
// usage: mono Bench.exe STORY PLAYS TURNS play

using System;
using System.Diagnostics;
using System.Linq;
using System.Text;
using Troupe;

internal sealed class Bench
{
    private double seconds;
    private long turns;
    private long bytes;

    private static int Main(string[] args)
    {
        if (args.Length != 4 || args[3] != "play")
        {
            Console.Error.WriteLine("usage: mono Bench.exe STORY PLAYS TURNS play");
            return 2;
        }
        using (Story story = Story.Load(args[0]))
        using (WorldBuilder builder = new WorldBuilder(story).Policy(Policy.Isolated).Fallback().Timers())
        using (World world = builder.Start())
        {
            // The first run compiles the code.
            Bench best = Enumerable.Range(0, 6).Select(_ => Run(world, int.Parse(args[1]), int.Parse(args[2])))
                .OrderBy(run => run.seconds).First();
            Console.WriteLine(FormattableString.Invariant(
                $"{{\"seconds\":{best.seconds},\"turns\":{best.turns},\"bytes\":{best.bytes}}}"));
        }
        return 0;
    }

    private static Bench Run(World world, int plays, int mostTurns)
    {
        var bench = new Bench();
        var watch = Stopwatch.StartNew();
        for (int seed = 1; seed <= plays; seed++) bench.Play(world, seed, mostTurns);
        bench.seconds = watch.Elapsed.TotalSeconds;
        return bench;
    }

    private void Play(World world, int seed, int turnsLeft)
    {
        Flow flow = world.Spawn(seed: seed);
        uint random = (uint)seed * 2654435761u;
        for (Turn turn = flow.Advance(); ; turn = flow.Choose(turn.Choices[(int)(random >> 16) % turn.Choices.Count]))
        {
            turns++;
            foreach (Line line in turn.Lines) bytes += Encoding.UTF8.GetByteCount(line.Text);
            if (--turnsLeft == 0 || turn.Choices.Count == 0) break;
            random = random * 1664525u + 1013904223u;
        }
        flow.Despawn();
    }
}
