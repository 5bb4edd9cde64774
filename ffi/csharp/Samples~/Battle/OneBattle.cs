using System;
using System.Collections.Generic;
using System.Linq;
using Wego;

/// <summary>Plays one battle against the computer. Call <see cref="Update"/> each frame.</summary>
public sealed class OneBattle : IDisposable
{
    readonly Game game;
    readonly Action<string> show;

    public OneBattle(Options options, Action<string> show)
    {
        this.show = show;
        game = new Game(options);
        game.Send(new PlayComputerCommand { Mode = "duel" });
    }

    /// <summary>Null until the battle is over.</summary>
    public EndedEvent Ending { get; private set; }

    public void Update()
    {
        for (GameEvent news; (news = game.Poll()) != null;)
        {
            if (news is PhaseEvent phase && phase.Phase == "planning") Plan();
            if (news is RoundPlayedEvent round) show($"round {round.Round}: {round.Film.Events.Count} events");
            if (news is EndedEvent ended) show("the battle is over: " + (Ending = ended).Summary);
            if (news is DisconnectedEvent lost && !lost.Retrying) throw new Exception(lost.Summary);
        }
    }

    public void Dispose() => game.Dispose();

    /// <summary>Takes the computer's advice, but has a watcher with an enemy in sight shoot instead.</summary>
    void Plan()
    {
        try
        {
            game.Send(new SuggestCommand());
            var battle = game.GetState().Battle;
            var enemy = battle.Soldiers.FirstOrDefault(him => him.Side == Side.Enemy && him.Presence == Presence.InSight);
            var queues = new List<GivenQueue>();
            foreach (var queue in battle.Plan)
            {
                var orders = queue.Actions.Select(action => action.Order).ToList();
                if (enemy != null && orders.LastOrDefault() is WatchOrder)
                    orders[orders.Count - 1] = new ShootOrder { Target = enemy.Id, Mode = FireMode.Snap };
                queues.Add(new GivenQueue { Soldier = queue.Soldier, Orders = orders });
            }
            game.Send(new SetPlanCommand { Queues = queues, Ready = true });
        }
        catch (WegoException refusal) when (refusal.Code == "wrong_round")
        {
            // After a reconnect, the round may have been played with the plan that stood.
        }
    }
}
