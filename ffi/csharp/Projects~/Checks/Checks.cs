using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Wego;

/// <summary>Runs the sample and tries the rest of the package. Usage: Checks HOST:PORT FOLDER</summary>
static class Checks
{
    static void Main(string[] given)
    {
        var options = new Options { Server = given[0], Name = "Zoë \"C#\" \\ 🎲", Profile = "" };
        EndedEvent ending;
        using (var battle = new OneBattle(options, Console.WriteLine))
            ending = WaitFor(() => { battle.Update(); return battle.Ending; });
        Expect(ending.SeedMatches == true && ending.Players.Any(name => name.StartsWith(options.Name)), "the ending names him");
        WatchReplay(ending, Path.Combine(given[1], "é.replay"));
        GiveOrders(options);
        Expect(Refusal(() => new Game(new Options { ServerKey = "12" })).Message.Contains("server_key"), "bad options");
        Console.WriteLine("all checks passed");
    }

    static void WatchReplay(EndedEvent ending, string path)
    {
        Expect(Refusal(() => new ReplayViewer(path + ".not")).Code == "bad_replay", "a missing replay");
        File.WriteAllBytes(path, Convert.FromBase64String(ending.ReplayFile));
        using (var viewer = new ReplayViewer(path))
        {
            Expect(viewer.Replay.Rounds == ending.Rounds, "the replay is whole");
            var truth = viewer.Ask(new FilmCommand { Round = 1 });
            Expect(truth.Film.Events.Any(each => each.Event == "step" && each.Cell != null), "somebody moves");
            Expect(viewer.Ask(new LogCommand { Team = "1" }).Lines.Any(line => line.Kind == LineKind.Hit), "somebody is hit");
        }
    }

    static void GiveOrders(Options options)
    {
        var game = new Game(options);
        Expect(Refusal(() => game.Ask(new MapCommand())).Code == "not_seated", "a refusal has its code");
        game.Send(new PlayComputerCommand());
        WaitFor(() => game.Poll() as PhaseEvent);
        var rules = game.Ask(new RulesCommand());
        Expect(rules.Ruleset["sight"]["range"].AsInt == 24 && rules.Items["rifle"].Modes["aimed"].Ms > 0, "the rules");

        var him = game.GetState().Battle.Soldiers.First(soldier => soldier.Side == Side.Own);
        var stow = new StowOrder { Item = him.Items.First(item => item.Slot.Weapon == 0).Id, Slot = new Slot() };
        foreach (var order in new Order[] { new TurnOrder { Facing = Facing.SE }, stow })
            game.Send(new OrderCommand { Soldiers = new List<string> { him.Id }, Order = order });
        var queue = game.GetState().Battle.Plan.First(each => each.Soldier == him.Id);
        Expect(queue.Pose.Facing == Facing.SE && queue.Pose.Cell == him.Cell, "he turns");
        Expect(queue.Gear.Items.First(item => item.Id == stow.Item).Slot.IsInventory, "he packs his weapon");
        Expect(game.Ask(new SightCommand { From = new List<SoldierPose> { queue.Pose } }).Cells.Count > 9, "he sees");

        // Disposing of it while another thread uses it must neither crash nor leave that thread running.
        var other = new Thread(() =>
        {
            try { for (;;) game.GetState(); }
            catch (ObjectDisposedException) { }
        });
        other.Start();
        Thread.Sleep(50);
        game.Dispose();
        other.Join();
    }

    static T WaitFor<T>(Func<T> find) where T : class
    {
        for (;; Thread.Sleep(5))
        {
            var found = find();
            if (found != null) return found;
        }
    }

    static WegoException Refusal(Func<object> attempt)
    {
        try { attempt(); }
        catch (WegoException refusal) { return refusal; }
        throw new Exception("it was not refused");
    }

    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception("failed: " + what);
    }
}
