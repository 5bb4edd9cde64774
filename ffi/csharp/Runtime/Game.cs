using System;

namespace Wego
{
    /// <summary>
    /// One player's connection. None of its calls waits for the network, and any thread may make them.
    /// Disposing of it says goodbye, which takes up to a second.
    /// </summary>
    public sealed class Game : IDisposable
    {
        readonly GameHandle game;

        /// <summary>Starts to connect. It waits only to look up the server's name.</summary>
        /// <exception cref="WegoException">The options are wrong, or the profile cannot be used.</exception>
        public Game(Options options)
        {
            TextHandle error;
            game = Native.wego_open(Native.Bytes(JsonWriter.Write(options)), out error);
            WegoException.ThrowIfRefused(error.Take());
        }

        /// <summary>The state, as of the last event that was polled. Each call copies all of it.</summary>
        public State GetState() => State.Read(Call(game, new StateCommand()));

        /// <summary>Carries out a command at once.</summary>
        /// <exception cref="WegoException">It is refused.</exception>
        public void Send(Change command) => Call(game, command, false);

        /// <summary>Answers a question at once.</summary>
        /// <exception cref="WegoException">It is refused.</exception>
        public T Ask<T>(Command<T> question) => question.ReadReply(Call(game, question));

        /// <summary>The next event, or null. Call it each frame until it gives null.</summary>
        public GameEvent Poll()
        {
            var json = Native.wego_poll(game).Take();
            return json == null ? null : GameEvent.Read(json);
        }

        public void Dispose() => game.Dispose();

        internal static JsonValue Call(GameHandle game, Writable command, bool wantsState = true)
        {
            var text = JsonWriter.Write(command, json => json.Add("state", wantsState));
            return WegoException.ThrowIfRefused(Native.wego_command(game, Native.Bytes(text)).Take());
        }
    }

    /// <summary>A replay's file, with no server.</summary>
    public sealed class ReplayViewer : IDisposable
    {
        readonly GameHandle viewer;

        /// <summary>It waits to play the battle through once.</summary>
        /// <exception cref="WegoException">The file cannot be read, or is no replay.</exception>
        public ReplayViewer(string path)
        {
            TextHandle error;
            viewer = Native.wego_open_replay(Native.Bytes(path), out error);
            WegoException.ThrowIfRefused(error.Take());
            Replay = ViewerState.Read(Game.Call(viewer, new StateCommand())).Replay;
        }

        public Replay Replay { get; }

        /// <summary>Answers a <see cref="FilmCommand"/>, or asks for the log, the rules or sight.</summary>
        public T Ask<T>(Command<T> question) => question.ReadReply(Game.Call(viewer, question));

        public void Dispose() => viewer.Dispose();
    }

    /// <summary>A command was refused, or a game could not be opened.</summary>
    public sealed class WegoException : Exception
    {
        WegoException(string code, string text) : base(text) { Code = code; }

        /// <summary>For programs, such as "wrong_round". The message is for people.</summary>
        public string Code { get; }

        internal static JsonValue ThrowIfRefused(JsonValue reply)
        {
            if (reply == null || reply["ok"].AsBool) return reply;
            throw new WegoException(reply["error"].AsString, reply["text"].AsString);
        }
    }
}
