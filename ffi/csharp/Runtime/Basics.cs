using System;

namespace Wego
{
    /// <summary>What can be sent to the library.</summary>
    public abstract class Writable
    {
        internal abstract void Write(JsonWriter json);
    }

    /// <summary>A command that has no answer but the state. Give it to <see cref="Game.Send"/>.</summary>
    public abstract class Change : Writable { }

    /// <summary>A question. Give it to <see cref="Game.Ask"/>.</summary>
    public abstract class Command<T> : Writable
    {
        internal abstract T ReadReply(JsonValue json);
    }

    public abstract partial class GameEvent { }

    /// <summary>An event of a later library than this package.</summary>
    public sealed class UnknownEvent : GameEvent
    {
        public JsonValue Json { get; set; }
    }

    public abstract partial class Order : Writable { }

    /// <summary>An order of a later library than this package. It can be given again as it is.</summary>
    public sealed class UnknownOrder : Order
    {
        public JsonValue Json { get; set; }

        internal override void Write(JsonWriter json)
        {
            foreach (var pair in Json.AsMap(value => value)) json.Add(pair.Key, pair.Value);
        }
    }

    /// <summary>A column and a row. Rows count downwards, and hex maps shift odd rows to the right.</summary>
    public struct Cell : IEquatable<Cell>
    {
        public readonly int X, Y;

        public Cell(int x, int y) { X = x; Y = y; }

        public static bool operator ==(Cell one, Cell other) => one.Equals(other);
        public static bool operator !=(Cell one, Cell other) => !one.Equals(other);
        public bool Equals(Cell other) => X == other.X && Y == other.Y;
        public override bool Equals(object other) => other is Cell && Equals((Cell)other);
        public override int GetHashCode() => X << 16 | Y;
        public override string ToString() => X + "," + Y;

        internal static Cell Read(JsonValue json) => new Cell(json[0].AsInt, json[1].AsInt);
    }

    /// <summary>Where a soldier carries an item. With none of the three, it is in his inventory.</summary>
    public sealed class Slot : Writable
    {
        public int? Weapon { get; set; }
        public int? Belt { get; set; }
        public Zone? Armor { get; set; }

        public bool IsInventory => Weapon == null && Belt == null && Armor == null;

        internal static Slot Read(JsonValue json) => json.IsNull ? null : new Slot
        {
            Weapon = json["weapon"].IsNull ? (int?)null : json["weapon"].AsInt,
            Belt = json["belt"].IsNull ? (int?)null : json["belt"].AsInt,
            Armor = json["armor"].IsNull ? (Zone?)null : Words.ReadZone(json["armor"]),
        };

        internal override void Write(JsonWriter json)
        {
            json.Add("weapon", Weapon);
            json.Add("belt", Belt);
            json.Add("armor", Armor);
        }
    }

    static partial class Words
    {
        /// <summary>A word of a later library is the last of its enum, which is Unknown.</summary>
        static int Find(string[] words, JsonValue json)
        {
            var index = Array.IndexOf(words, json.AsString);
            return index < 0 ? words.Length : index;
        }
    }
}
