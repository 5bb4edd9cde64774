// Made from client/schema.json by ffi/generate/main.py. Do not edit it.

using System.Collections.Generic;

namespace Wego
{
    public enum Activity { Aim, Reload, Switch, Throw, Medicate, Handle, Pose, Watch, Wait, Unknown }
    public enum BattleResult { Won, Lost, Draw, None, Unknown }
    public enum ConnectionState { Connecting, Online, Retrying, Closed, Unknown }
    public enum Facing { E, SE, S, SW, W, NW, N, NE, Unknown }
    public enum FireMode { Snap, Single, Burst, Aimed, Unknown }
    public enum Gait { Walk, Run, Unknown }
    public enum GearUse { Use, Throw, Merge, Pack, Equip, Drop, Take, TakeAll, Open, Unknown }
    public enum GridKind { Square, Hex, Unknown }
    public enum Ground { Free, Small, Medium, High, Unknown }
    public enum Impact { Miss, Dodge, Hit, Critical, Unknown }
    public enum ItemClass { Weapon, Armor, Grenade, Medicine, Ammunition, Other, Unknown }
    public enum KillerKind { Player, Npc, Own, Unseen, Unknown }
    public enum LineKind { Hit, Critical, Miss, Death, Skipped, Note, Unknown }
    public enum Opponents { Computer, People, Unknown }
    public enum PileKind { Corpse, Container, Ground, Unknown }
    public enum Posture { Stand, Crouch, Prone, Unknown }
    public enum Presence { InSight, LastSeen, Dead, Unseen, Unknown }
    public enum Side { Own, Ally, Enemy, Npc, Unknown }
    public enum Strength { Easy, Normal, Hard, Unknown }
    public enum Zone { Head, Chest, Belly, Arms, Legs, Feet, Unknown }

    static partial class Words
    {
        static readonly string[] ActivityWords = { "aim", "reload", "switch", "throw", "medicate", "handle", "pose", "watch", "wait" };
        internal static Activity ReadActivity(JsonValue json) => (Activity)Find(ActivityWords, json);
        static readonly string[] BattleResultWords = { "won", "lost", "draw", "none" };
        internal static BattleResult ReadBattleResult(JsonValue json) => (BattleResult)Find(BattleResultWords, json);
        static readonly string[] ConnectionStateWords = { "connecting", "online", "retrying", "closed" };
        internal static ConnectionState ReadConnectionState(JsonValue json) => (ConnectionState)Find(ConnectionStateWords, json);
        static readonly string[] FacingWords = { "E", "SE", "S", "SW", "W", "NW", "N", "NE" };
        internal static Facing ReadFacing(JsonValue json) => (Facing)Find(FacingWords, json);
        static readonly string[] FireModeWords = { "snap", "single", "burst", "aimed" };
        internal static FireMode ReadFireMode(JsonValue json) => (FireMode)Find(FireModeWords, json);
        static readonly string[] GaitWords = { "walk", "run" };
        internal static Gait ReadGait(JsonValue json) => (Gait)Find(GaitWords, json);
        static readonly string[] GearUseWords = { "use", "throw", "merge", "pack", "equip", "drop", "take", "take_all", "open" };
        internal static GearUse ReadGearUse(JsonValue json) => (GearUse)Find(GearUseWords, json);
        static readonly string[] GridKindWords = { "square", "hex" };
        internal static GridKind ReadGridKind(JsonValue json) => (GridKind)Find(GridKindWords, json);
        static readonly string[] GroundWords = { "free", "small", "medium", "high" };
        internal static Ground ReadGround(JsonValue json) => (Ground)Find(GroundWords, json);
        static readonly string[] ImpactWords = { "miss", "dodge", "hit", "critical" };
        internal static Impact ReadImpact(JsonValue json) => (Impact)Find(ImpactWords, json);
        static readonly string[] ItemClassWords = { "weapon", "armor", "grenade", "medicine", "ammunition", "other" };
        internal static ItemClass ReadItemClass(JsonValue json) => (ItemClass)Find(ItemClassWords, json);
        static readonly string[] KillerKindWords = { "player", "npc", "own", "unseen" };
        internal static KillerKind ReadKillerKind(JsonValue json) => (KillerKind)Find(KillerKindWords, json);
        static readonly string[] LineKindWords = { "hit", "critical", "miss", "death", "skipped", "note" };
        internal static LineKind ReadLineKind(JsonValue json) => (LineKind)Find(LineKindWords, json);
        static readonly string[] OpponentsWords = { "computer", "people" };
        internal static Opponents ReadOpponents(JsonValue json) => (Opponents)Find(OpponentsWords, json);
        static readonly string[] PileKindWords = { "corpse", "container", "ground" };
        internal static PileKind ReadPileKind(JsonValue json) => (PileKind)Find(PileKindWords, json);
        static readonly string[] PostureWords = { "stand", "crouch", "prone" };
        internal static Posture ReadPosture(JsonValue json) => (Posture)Find(PostureWords, json);
        static readonly string[] PresenceWords = { "in_sight", "last_seen", "dead", "unseen" };
        internal static Presence ReadPresence(JsonValue json) => (Presence)Find(PresenceWords, json);
        static readonly string[] SideWords = { "own", "ally", "enemy", "npc" };
        internal static Side ReadSide(JsonValue json) => (Side)Find(SideWords, json);
        static readonly string[] StrengthWords = { "easy", "normal", "hard" };
        internal static Strength ReadStrength(JsonValue json) => (Strength)Find(StrengthWords, json);
        static readonly string[] ZoneWords = { "head", "chest", "belly", "arms", "legs", "feet" };
        internal static Zone ReadZone(JsonValue json) => (Zone)Find(ZoneWords, json);

        internal static string Spell(object word)
        {
            if (word is Activity) return ActivityWords[(int)(Activity)word];
            if (word is BattleResult) return BattleResultWords[(int)(BattleResult)word];
            if (word is ConnectionState) return ConnectionStateWords[(int)(ConnectionState)word];
            if (word is Facing) return FacingWords[(int)(Facing)word];
            if (word is FireMode) return FireModeWords[(int)(FireMode)word];
            if (word is Gait) return GaitWords[(int)(Gait)word];
            if (word is GearUse) return GearUseWords[(int)(GearUse)word];
            if (word is GridKind) return GridKindWords[(int)(GridKind)word];
            if (word is Ground) return GroundWords[(int)(Ground)word];
            if (word is Impact) return ImpactWords[(int)(Impact)word];
            if (word is ItemClass) return ItemClassWords[(int)(ItemClass)word];
            if (word is KillerKind) return KillerKindWords[(int)(KillerKind)word];
            if (word is LineKind) return LineKindWords[(int)(LineKind)word];
            if (word is Opponents) return OpponentsWords[(int)(Opponents)word];
            if (word is PileKind) return PileKindWords[(int)(PileKind)word];
            if (word is Posture) return PostureWords[(int)(Posture)word];
            if (word is Presence) return PresenceWords[(int)(Presence)word];
            if (word is Side) return SideWords[(int)(Side)word];
            if (word is Strength) return StrengthWords[(int)(Strength)word];
            if (word is Zone) return ZoneWords[(int)(Zone)word];
            return null;
        }
    }

    public sealed class PlannedAction
    {
        public Order Order { get; set; }
        public int Start { get; set; }
        public int End { get; set; }
        public int Points { get; set; }
        public SoldierPose Pose { get; set; }
        public List<Cell> Route { get; set; }
        /// <summary>How many cells of the route he goes in this round.</summary>
        public int Steps { get; set; }
        /// <summary>Why he will give it up.</summary>
        public string Skipped { get; set; }

        internal static PlannedAction Read(JsonValue json) => json.IsNull ? null : new PlannedAction
        {
            Order = global::Wego.Order.Read(json["order"]),
            Start = json["start"].AsInt,
            End = json["end"].AsInt,
            Points = json["points"].AsInt,
            Pose = global::Wego.SoldierPose.Read(json["pose"]),
            Route = json["route"].AsList(item0 => global::Wego.Cell.Read(item0)),
            Steps = json["steps"].AsInt,
            Skipped = json["skipped"].AsString,
        };
    }

    /// <summary>A zone of the map.</summary>
    public sealed class Area
    {
        /// <summary>What the map calls it.</summary>
        public string Name { get; set; }
        /// <summary>Sorted.</summary>
        public List<Cell> Cells { get; set; }

        internal static Area Read(JsonValue json) => json.IsNull ? null : new Area
        {
            Name = json["name"].AsString,
            Cells = json["cells"].AsList(item0 => global::Wego.Cell.Read(item0)),
        };
    }

    public sealed class Atlas
    {
        public List<Place> Places { get; set; }

        internal static Atlas Read(JsonValue json) => json.IsNull ? null : new Atlas
        {
            Places = json["places"].AsList(item0 => global::Wego.Place.Read(item0)),
        };
    }

    public sealed class Ban
    {
        public string Reason { get; set; }
        /// <summary>In seconds since 1970.</summary>
        public long? Until { get; set; }

        internal static Ban Read(JsonValue json) => json.IsNull ? null : new Ban
        {
            Reason = json["reason"].AsString,
            Until = json["until"].IsNull ? (long?)null : json["until"].AsLong,
        };
    }

    /// <summary>The arena or location that he is in.</summary>
    public sealed class Battle
    {
        public string Id { get; set; }
        /// <summary>The mode, or the location's name.</summary>
        public string Place { get; set; }
        public bool Location { get; set; }
        public string Seat { get; set; }
        public string Team { get; set; }
        public List<Player> Players { get; set; }
        /// <summary>The next round to be played. Round 0 is the deployment.</summary>
        public int Round { get; set; }
        /// <summary>`planning`, `playback`, `travelling`, `watching` or `over`.</summary>
        public string Phase { get; set; }
        /// <summary>Until the phase ends. Null with no timer.</summary>
        public long? MsLeft { get; set; }
        public bool Timer { get; set; }
        public bool Ready { get; set; }
        /// <summary>Whether the server holds the plan as it is shown.</summary>
        public bool PlanStands { get; set; }
        public bool Resigned { get; set; }
        /// <summary>Rounds without damage until the battle ends, while that is counted down.</summary>
        public int? QuietRoundsLeft { get; set; }
        public PastEnding Ending { get; set; }
        public Limits Limits { get; set; }
        /// <summary>It counts changes to the terrain too. Ask for the map again when it changes.</summary>
        public int ObstaclesFound { get; set; }
        public List<Soldier> Soldiers { get; set; }
        public List<Pile> Piles { get; set; }
        /// <summary>A queue for each of his soldiers.</summary>
        public List<SoldierQueue> Plan { get; set; }
        /// <summary>If false, forecasts may be off.</summary>
        public bool SameSimulation { get; set; }
        /// <summary>False if the server is too old to drop or merge items, or to keep medicine for a wound.</summary>
        public bool GearOrders { get; set; }
        /// <summary>The latest round that can be watched again.</summary>
        public int? LastFilm { get; set; }
        /// <summary>He came during a battle, and joins at its next planning.</summary>
        public bool Joining { get; set; }
        public Cell? Hospital { get; set; }
        /// <summary>Where his soldiers may start. It is empty except in round 0.</summary>
        public List<Cell> Deployment { get; set; }
        public List<Goal> Goals { get; set; }
        /// <summary>Those that his side may know.</summary>
        public List<Score> Scores { get; set; }
        public List<Hazard> Hazards { get; set; }
        /// <summary>`leave` then only puts it away.</summary>
        public bool ByMail { get; set; }
        /// <summary>Null unless he is a spectator.</summary>
        public Vantage Vantage { get; set; }
        /// <summary>He has given his leave to watch his side's view.</summary>
        public bool AllowsWatching { get; set; }
        /// <summary>All of his side have.</summary>
        public bool OpenToSpectators { get; set; }

        internal static Battle Read(JsonValue json) => json.IsNull ? null : new Battle
        {
            Id = json["id"].AsString,
            Place = json["place"].AsString,
            Location = json["location"].AsBool,
            Seat = json["seat"].AsString,
            Team = json["team"].AsString,
            Players = json["players"].AsList(item0 => global::Wego.Player.Read(item0)),
            Round = json["round"].AsInt,
            Phase = json["phase"].AsString,
            MsLeft = json["ms_left"].IsNull ? (long?)null : json["ms_left"].AsLong,
            Timer = json["timer"].AsBool,
            Ready = json["ready"].AsBool,
            PlanStands = json["plan_stands"].AsBool,
            Resigned = json["resigned"].AsBool,
            QuietRoundsLeft = json["quiet_rounds_left"].IsNull ? (int?)null : json["quiet_rounds_left"].AsInt,
            Ending = global::Wego.PastEnding.Read(json["ending"]),
            Limits = global::Wego.Limits.Read(json["limits"]),
            ObstaclesFound = json["obstacles_found"].AsInt,
            Soldiers = json["soldiers"].AsList(item0 => global::Wego.Soldier.Read(item0)),
            Piles = json["piles"].AsList(item0 => global::Wego.Pile.Read(item0)),
            Plan = json["plan"].AsList(item0 => global::Wego.SoldierQueue.Read(item0)),
            SameSimulation = json["same_simulation"].AsBool,
            GearOrders = json["gear_orders"].AsBool,
            LastFilm = json["last_film"].IsNull ? (int?)null : json["last_film"].AsInt,
            Joining = json["joining"].AsBool,
            Hospital = json["hospital"].IsNull ? (Cell?)null : global::Wego.Cell.Read(json["hospital"]),
            Deployment = json["deployment"].AsList(item0 => global::Wego.Cell.Read(item0)),
            Goals = json["goals"].AsList(item0 => global::Wego.Goal.Read(item0)),
            Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
            Hazards = json["hazards"].AsList(item0 => global::Wego.Hazard.Read(item0)),
            ByMail = json["by_mail"].AsBool,
            Vantage = global::Wego.Vantage.Read(json["vantage"]),
            AllowsWatching = json["allows_watching"].AsBool,
            OpenToSpectators = json["open_to_spectators"].AsBool,
        };
    }

    /// <summary>What he carries on with from earlier rounds, while he has no orders.</summary>
    public sealed class Carried
    {
        public List<Cell> Route { get; set; }
        /// <summary>How many cells of the route fit in this round.</summary>
        public int Steps { get; set; }
        public Gait? Gait { get; set; }
        public bool Watch { get; set; }

        internal static Carried Read(JsonValue json) => json.IsNull ? null : new Carried
        {
            Route = json["route"].AsList(item0 => global::Wego.Cell.Read(item0)),
            Steps = json["steps"].AsInt,
            Gait = json["gait"].IsNull ? (Gait?)null : Words.ReadGait(json["gait"]),
            Watch = json["watch"].AsBool,
        };
    }

    public sealed class Chance
    {
        public string Soldier { get; set; }
        public int? Percent { get; set; }
        /// <summary>Why there is no shot.</summary>
        public string Text { get; set; }
        public bool TurnsRed { get; set; }

        internal static Chance Read(JsonValue json) => json.IsNull ? null : new Chance
        {
            Soldier = json["soldier"].AsString,
            Percent = json["percent"].IsNull ? (int?)null : json["percent"].AsInt,
            Text = json["text"].AsString,
            TurnsRed = json["turns_red"].AsBool,
        };
    }

    public sealed class Chances
    {
        public List<Chance> Enemies { get; set; }
        /// <summary>Each is a column, a row and a percent.</summary>
        public List<List<int>> Cells { get; set; }

        internal static Chances Read(JsonValue json) => json.IsNull ? null : new Chances
        {
            Enemies = json["enemies"].AsList(item0 => global::Wego.Chance.Read(item0)),
            Cells = json["cells"].AsList(item0 => item0.AsList(item1 => item1.AsInt)),
        };
    }

    public sealed class Companion
    {
        public string Name { get; set; }
        /// <summary>Whether the round waits for him.</summary>
        public bool Awaited { get; set; }
        public bool Own { get; set; }

        internal static Companion Read(JsonValue json) => json.IsNull ? null : new Companion
        {
            Name = json["name"].AsString,
            Awaited = json["awaited"].AsBool,
            Own = json["own"].AsBool,
        };
    }

    public sealed class Connection
    {
        public ConnectionState State { get; set; }
        public string Server { get; set; }
        public string Reason { get; set; }
        public string Text { get; set; }
        /// <summary>What has happened, for people.</summary>
        public string Summary { get; set; }
        /// <summary>What he can do about it.</summary>
        public string Advice { get; set; }
        public Ban Ban { get; set; }
        /// <summary>The key that `trust_key` would pin.</summary>
        public string NewKey { get; set; }

        internal static Connection Read(JsonValue json) => json.IsNull ? null : new Connection
        {
            State = Words.ReadConnectionState(json["state"]),
            Server = json["server"].AsString,
            Reason = json["reason"].AsString,
            Text = json["text"].AsString,
            Summary = json["summary"].AsString,
            Advice = json["advice"].AsString,
            Ban = global::Wego.Ban.Read(json["ban"]),
            NewKey = json["new_key"].AsString,
        };
    }

    /// <summary>The shortest way to a place.</summary>
    public sealed class Corpse
    {
        public string Place { get; set; }
        public Cell Cell { get; set; }
        /// <summary>Also the id that his soldier had.</summary>
        public string Pile { get; set; }
        public long MsLeft { get; set; }
        /// <summary>Null if there is no way.</summary>
        public int? ExitsAway { get; set; }
        /// <summary>Where the first exit leads. Null if he is there, or there is no way.</summary>
        public string Via { get; set; }

        internal static Corpse Read(JsonValue json) => json.IsNull ? null : new Corpse
        {
            Place = json["place"].AsString,
            Cell = global::Wego.Cell.Read(json["cell"]),
            Pile = json["pile"].AsString,
            MsLeft = json["ms_left"].AsLong,
            ExitsAway = json["exits_away"].IsNull ? (int?)null : json["exits_away"].AsInt,
            Via = json["via"].AsString,
        };
    }

    public sealed class Death
    {
        public Killer Killer { get; set; }
        /// <summary>Whether he was away when it happened.</summary>
        public bool Away { get; set; }
        public long MsAgo { get; set; }
        public List<LostItems> Lost { get; set; }
        public Corpse Corpse { get; set; }
        public bool HasFilm { get; set; }

        internal static Death Read(JsonValue json) => json.IsNull ? null : new Death
        {
            Killer = global::Wego.Killer.Read(json["killer"]),
            Away = json["away"].AsBool,
            MsAgo = json["ms_ago"].AsLong,
            Lost = json["lost"].AsList(item0 => global::Wego.LostItems.Read(item0)),
            Corpse = global::Wego.Corpse.Read(json["corpse"]),
            HasFilm = json["has_film"].AsBool,
        };
    }

    /// <summary>The objective that ended a battle.</summary>
    public sealed class Decider
    {
        public string Team { get; set; }
        public string Kind { get; set; }
        public string Text { get; set; }
        /// <summary>If false, it was failed.</summary>
        public bool Achieved { get; set; }

        internal static Decider Read(JsonValue json) => json.IsNull ? null : new Decider
        {
            Team = json["team"].AsString,
            Kind = json["kind"].AsString,
            Text = json["text"].AsString,
            Achieved = json["achieved"].AsBool,
        };
    }

    public sealed class Exit
    {
        public Cell Cell { get; set; }
        public string To { get; set; }

        internal static Exit Read(JsonValue json) => json.IsNull ? null : new Exit
        {
            Cell = global::Wego.Cell.Read(json["cell"]),
            To = json["to"].AsString,
        };
    }

    public sealed class Film
    {
        /// <summary>The soldiers as they were at the start.</summary>
        public List<Soldier> Cast { get; set; }
        /// <summary>In order of `ms`.</summary>
        public List<FilmEvent> Events { get; set; }
        /// <summary>In order of `start`.</summary>
        public List<FilmAction> Actions { get; set; }
        /// <summary>A forecast has none.</summary>
        public List<LogLine> Log { get; set; }
        /// <summary>As they lay at the start of a round that he has played.</summary>
        public List<Pile> Piles { get; set; }
        /// <summary>These four are as they were at the start. A fixture overrides the map.</summary>
        public List<Fixture> Fixtures { get; set; }
        public List<Hazard> Hazards { get; set; }
        public List<Score> Scores { get; set; }
        public List<Goal> Goals { get; set; }

        internal static Film Read(JsonValue json) => json.IsNull ? null : new Film
        {
            Cast = json["cast"].AsList(item0 => global::Wego.Soldier.Read(item0)),
            Events = json["events"].AsList(item0 => global::Wego.FilmEvent.Read(item0)),
            Actions = json["actions"].AsList(item0 => global::Wego.FilmAction.Read(item0)),
            Log = json["log"].AsList(item0 => global::Wego.LogLine.Read(item0)),
            Piles = json["piles"].AsList(item0 => global::Wego.Pile.Read(item0)),
            Fixtures = json["fixtures"].AsList(item0 => global::Wego.Fixture.Read(item0)),
            Hazards = json["hazards"].AsList(item0 => global::Wego.Hazard.Read(item0)),
            Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
            Goals = json["goals"].AsList(item0 => global::Wego.Goal.Read(item0)),
        };
    }

    /// <summary>Something that takes time. Another side's action is known by its end, and starts as long before as the rules say.</summary>
    public sealed class FilmAction
    {
        public string Soldier { get; set; }
        public Activity Action { get; set; }
        public int Start { get; set; }
        public int End { get; set; }
        /// <summary>Where he aims or throws, if that is known.</summary>
        public Cell? Cell { get; set; }
        /// <summary>The posture that he changes to.</summary>
        public Posture? Posture { get; set; }

        internal static FilmAction Read(JsonValue json) => json.IsNull ? null : new FilmAction
        {
            Soldier = json["soldier"].AsString,
            Action = Words.ReadActivity(json["action"]),
            Start = json["start"].AsInt,
            End = json["end"].AsInt,
            Cell = json["cell"].IsNull ? (Cell?)null : global::Wego.Cell.Read(json["cell"]),
            Posture = json["posture"].IsNull ? (Posture?)null : Words.ReadPosture(json["posture"]),
        };
    }

    /// <summary>A door, a weak wall, or an obstacle that has been damaged.</summary>
    public sealed class Fixture
    {
        public Cell Cell { get; set; }
        /// <summary>`door`, `weak_wall` or `obstacle`.</summary>
        public string Kind { get; set; }
        /// <summary>A closed door is high, and an open one is free.</summary>
        public Ground Ground { get; set; }
        /// <summary>The damage that it has taken.</summary>
        public int Wear { get; set; }
        /// <summary>The damage with which it gets lower. With 0, it never does.</summary>
        public int Strength { get; set; }

        internal static Fixture Read(JsonValue json) => json.IsNull ? null : new Fixture
        {
            Cell = global::Wego.Cell.Read(json["cell"]),
            Kind = json["kind"].AsString,
            Ground = Words.ReadGround(json["ground"]),
            Wear = json["wear"].AsInt,
            Strength = json["strength"].AsInt,
        };
    }

    /// <summary>A film with all that is needed to show it.</summary>
    public sealed class Footage
    {
        public GameMap Map { get; set; }
        public List<Pile> Piles { get; set; }
        public Film Film { get; set; }

        internal static Footage Read(JsonValue json) => json.IsNull ? null : new Footage
        {
            Map = global::Wego.GameMap.Read(json["map"]),
            Piles = json["piles"].AsList(item0 => global::Wego.Pile.Read(item0)),
            Film = global::Wego.Film.Read(json["film"]),
        };
    }

    /// <summary>The ground, as far as his side knows it.</summary>
    public sealed class GameMap
    {
        public string Name { get; set; }
        public GridKind Grid { get; set; }
        public int Width { get; set; }
        public int Height { get; set; }
        /// <summary>`.` is free. `s`, `m` and `#` are small, medium and high obstacles.</summary>
        public List<string> Rows { get; set; }
        public List<Exit> Exits { get; set; }
        /// <summary>`rows` agree with them.</summary>
        public List<Fixture> Fixtures { get; set; }
        public bool City { get; set; }
        public int FullHealth { get; set; }
        /// <summary>How far a soldier sees, in cells.</summary>
        public int SightRange { get; set; }
        public int ConeDegrees { get; set; }
        /// <summary>Every kind of item, by name.</summary>
        public Dictionary<string, ItemKind> Items { get; set; }

        internal static GameMap Read(JsonValue json) => json.IsNull ? null : new GameMap
        {
            Name = json["name"].AsString,
            Grid = Words.ReadGridKind(json["grid"]),
            Width = json["width"].AsInt,
            Height = json["height"].AsInt,
            Rows = json["rows"].AsList(item0 => item0.AsString),
            Exits = json["exits"].AsList(item0 => global::Wego.Exit.Read(item0)),
            Fixtures = json["fixtures"].AsList(item0 => global::Wego.Fixture.Read(item0)),
            City = json["city"].AsBool,
            FullHealth = json["full_health"].AsInt,
            SightRange = json["sight_range"].AsInt,
            ConeDegrees = json["cone_degrees"].AsInt,
            Items = json["items"].AsMap(item0 => global::Wego.ItemKind.Read(item0)),
        };
    }

    /// <summary>The rules that the battle is played by.</summary>
    public sealed class GameRules
    {
        /// <summary>With the keys of a ruleset's file.</summary>
        public Dictionary<string, JsonValue> Ruleset { get; set; }
        /// <summary>Every kind of item, by name.</summary>
        public Dictionary<string, ItemKind> Items { get; set; }

        internal static GameRules Read(JsonValue json) => json.IsNull ? null : new GameRules
        {
            Ruleset = json["ruleset"].AsMap(item0 => item0),
            Items = json["items"].AsMap(item0 => global::Wego.ItemKind.Read(item0)),
        };
    }

    public sealed class Gear
    {
        public List<GearItem> Items { get; set; }
        /// <summary>The weapon slot in use.</summary>
        public int Hand { get; set; }
        /// <summary>How many items his pack holds.</summary>
        public int Limit { get; set; }
        /// <summary>Those within his reach.</summary>
        public List<GearPile> Piles { get; set; }

        internal static Gear Read(JsonValue json) => json.IsNull ? null : new Gear
        {
            Items = json["items"].AsList(item0 => global::Wego.GearItem.Read(item0)),
            Hand = json["hand"].AsInt,
            Limit = json["limit"].AsInt,
            Piles = json["piles"].AsList(item0 => global::Wego.GearPile.Read(item0)),
        };
    }

    /// <summary>What he could do next, and the order for it.</summary>
    public sealed class GearAction
    {
        public GearUse Action { get; set; }
        public Order Order { get; set; }
        public int Ms { get; set; }
        public int Points { get; set; }
        /// <summary>Why it cannot be done next.</summary>
        public string Refused { get; set; }
        /// <summary>For medicine: he is at full health, unless he is hit first.</summary>
        public bool? Needless { get; set; }

        internal static GearAction Read(JsonValue json) => json.IsNull ? null : new GearAction
        {
            Action = Words.ReadGearUse(json["action"]),
            Order = global::Wego.Order.Read(json["order"]),
            Ms = json["ms"].AsInt,
            Points = json["points"].AsInt,
            Refused = json["refused"].AsString,
            Needless = json["needless"].IsNull ? (bool?)null : json["needless"].AsBool,
        };
    }

    public sealed class GearItem
    {
        public string Id { get; set; }
        /// <summary>Null for a kind from a later version.</summary>
        public string Kind { get; set; }
        public ItemClass Class { get; set; }
        public Slot Slot { get; set; }
        /// <summary>The slots in which it is ready for use.</summary>
        public List<Slot> Fits { get; set; }
        public int Cartridges { get; set; }
        public int Durability { get; set; }
        public bool Bound { get; set; }
        /// <summary>What the host's backend calls it.</summary>
        public string Reference { get; set; }
        public List<GearAction> Actions { get; set; }

        internal static GearItem Read(JsonValue json) => json.IsNull ? null : new GearItem
        {
            Id = json["id"].AsString,
            Kind = json["kind"].AsString,
            Class = Words.ReadItemClass(json["class"]),
            Slot = global::Wego.Slot.Read(json["slot"]),
            Fits = json["fits"].AsList(item0 => global::Wego.Slot.Read(item0)),
            Cartridges = json["cartridges"].AsInt,
            Durability = json["durability"].AsInt,
            Bound = json["bound"].AsBool,
            Reference = json["reference"].AsString,
            Actions = json["actions"].AsList(item0 => global::Wego.GearAction.Read(item0)),
        };
    }

    public sealed class GearPile
    {
        public string Id { get; set; }
        public PileKind Kind { get; set; }
        /// <summary>Whose corpse it is, if the side knows.</summary>
        public string Name { get; set; }
        public bool Open { get; set; }
        /// <summary>Whether the side sees what is in it.</summary>
        public bool Known { get; set; }
        public List<GearAction> Actions { get; set; }
        public List<GearItem> Items { get; set; }

        internal static GearPile Read(JsonValue json) => json.IsNull ? null : new GearPile
        {
            Id = json["id"].AsString,
            Kind = Words.ReadPileKind(json["kind"]),
            Name = json["name"].AsString,
            Open = json["open"].AsBool,
            Known = json["known"].AsBool,
            Actions = json["actions"].AsList(item0 => global::Wego.GearAction.Read(item0)),
            Items = json["items"].AsList(item0 => global::Wego.GearItem.Read(item0)),
        };
    }

    /// <summary>One soldier's orders, in the order that he carries them out.</summary>
    public sealed class GivenQueue : Writable
    {
        public string Soldier { get; set; }
        public List<Order> Orders { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("soldier", Soldier);
            json.Add("orders", Orders);
        }
    }

    /// <summary>An objective that his side may know of.</summary>
    public sealed class Goal
    {
        /// <summary>Whose it is.</summary>
        public string Team { get; set; }
        public string Kind { get; set; }
        /// <summary>One sentence for people.</summary>
        public string Text { get; set; }
        /// <summary>`fight`, `hold`, `reach`, `escort`, `kill`, `carry` or `survive`.</summary>
        public string Task { get; set; }
        /// <summary>Where to be.</summary>
        public List<Area> Areas { get; set; }
        /// <summary>Whom to escort or kill.</summary>
        public string Soldier { get; set; }
        /// <summary>The kind of item to carry.</summary>
        public string Item { get; set; }
        /// <summary>Where to look for that item or soldier.</summary>
        public Area Source { get; set; }
        /// <summary>What it has earned, if his side may know.</summary>
        public int? Points { get; set; }
        public int? ToWin { get; set; }
        /// <summary>The round after which it is achieved.</summary>
        public int? LastRound { get; set; }

        internal static Goal Read(JsonValue json) => json.IsNull ? null : new Goal
        {
            Team = json["team"].AsString,
            Kind = json["kind"].AsString,
            Text = json["text"].AsString,
            Task = json["task"].AsString,
            Areas = json["areas"].AsList(item0 => global::Wego.Area.Read(item0)),
            Soldier = json["soldier"].AsString,
            Item = json["item"].AsString,
            Source = global::Wego.Area.Read(json["source"]),
            Points = json["points"].IsNull ? (int?)null : json["points"].AsInt,
            ToWin = json["to_win"].IsNull ? (int?)null : json["to_win"].AsInt,
            LastRound = json["last_round"].IsNull ? (int?)null : json["last_round"].AsInt,
        };
    }

    /// <summary>A cloud of smoke, or a grenade whose fuse is burning.</summary>
    public sealed class Hazard
    {
        public Cell Cell { get; set; }
        public string Item { get; set; }
        public bool Smoke { get; set; }
        /// <summary>When it clears or goes off, from the start of the film, or else of the next round.</summary>
        public int Ends { get; set; }
        /// <summary>The cells that the smoke fills.</summary>
        public List<Cell> Cells { get; set; }

        internal static Hazard Read(JsonValue json) => json.IsNull ? null : new Hazard
        {
            Cell = global::Wego.Cell.Read(json["cell"]),
            Item = json["item"].AsString,
            Smoke = json["smoke"].AsBool,
            Ends = json["ends"].AsInt,
            Cells = json["cells"].AsList(item0 => global::Wego.Cell.Read(item0)),
        };
    }

    /// <summary>A class that a built squad can hire from.</summary>
    public sealed class HireClass
    {
        public string Name { get; set; }
        public string Title { get; set; }
        public string Description { get; set; }
        public int Cost { get; set; }
        public int Health { get; set; }
        public int Sight { get; set; }
        /// <summary>In percent of the usual.</summary>
        public int Pace { get; set; }
        public Stats Stats { get; set; }
        /// <summary>The titles of what he comes with.</summary>
        public List<string> Items { get; set; }

        internal static HireClass Read(JsonValue json) => json.IsNull ? null : new HireClass
        {
            Name = json["name"].AsString,
            Title = json["title"].AsString,
            Description = json["description"].AsString,
            Cost = json["cost"].AsInt,
            Health = json["health"].AsInt,
            Sight = json["sight"].AsInt,
            Pace = json["pace"].AsInt,
            Stats = global::Wego.Stats.Read(json["stats"]),
            Items = json["items"].AsList(item0 => item0.AsString),
        };
    }

    public sealed class Item
    {
        public string Id { get; set; }
        /// <summary>Null for a kind from a later version.</summary>
        public string Kind { get; set; }
        public ItemClass Class { get; set; }
        public Slot Slot { get; set; }
        /// <summary>The slots in which it is ready for use.</summary>
        public List<Slot> Fits { get; set; }
        public int Cartridges { get; set; }
        public int Durability { get; set; }
        public bool Bound { get; set; }
        /// <summary>What the host's backend calls it.</summary>
        public string Reference { get; set; }

        internal static Item Read(JsonValue json) => json.IsNull ? null : new Item
        {
            Id = json["id"].AsString,
            Kind = json["kind"].AsString,
            Class = Words.ReadItemClass(json["class"]),
            Slot = global::Wego.Slot.Read(json["slot"]),
            Fits = json["fits"].AsList(item0 => global::Wego.Slot.Read(item0)),
            Cartridges = json["cartridges"].AsInt,
            Durability = json["durability"].AsInt,
            Bound = json["bound"].AsBool,
            Reference = json["reference"].AsString,
        };
    }

    /// <summary>Which of the numbers it has depends on its class.</summary>
    public sealed class ItemKind
    {
        public string Title { get; set; }
        public ItemClass Class { get; set; }
        public int? Damage { get; set; }
        public int? Accuracy { get; set; }
        public int? Range { get; set; }
        public int? Falloff { get; set; }
        public int? Magazine { get; set; }
        public string Ammunition { get; set; }
        public int? Durability { get; set; }
        public Dictionary<string, ModeNumbers> Modes { get; set; }
        public int? Cartridges { get; set; }
        public Zone? Zone { get; set; }
        public int? Protection { get; set; }
        public int? Radius { get; set; }
        public int? Heals { get; set; }
        public int? MaxRange { get; set; }
        public int? Pellets { get; set; }
        public int? Breach { get; set; }
        public int? FuseMs { get; set; }
        public int? SmokeMs { get; set; }

        internal static ItemKind Read(JsonValue json) => json.IsNull ? null : new ItemKind
        {
            Title = json["title"].AsString,
            Class = Words.ReadItemClass(json["class"]),
            Damage = json["damage"].IsNull ? (int?)null : json["damage"].AsInt,
            Accuracy = json["accuracy"].IsNull ? (int?)null : json["accuracy"].AsInt,
            Range = json["range"].IsNull ? (int?)null : json["range"].AsInt,
            Falloff = json["falloff"].IsNull ? (int?)null : json["falloff"].AsInt,
            Magazine = json["magazine"].IsNull ? (int?)null : json["magazine"].AsInt,
            Ammunition = json["ammunition"].AsString,
            Durability = json["durability"].IsNull ? (int?)null : json["durability"].AsInt,
            Modes = json["modes"].AsMap(item0 => global::Wego.ModeNumbers.Read(item0)),
            Cartridges = json["cartridges"].IsNull ? (int?)null : json["cartridges"].AsInt,
            Zone = json["zone"].IsNull ? (Zone?)null : Words.ReadZone(json["zone"]),
            Protection = json["protection"].IsNull ? (int?)null : json["protection"].AsInt,
            Radius = json["radius"].IsNull ? (int?)null : json["radius"].AsInt,
            Heals = json["heals"].IsNull ? (int?)null : json["heals"].AsInt,
            MaxRange = json["max_range"].IsNull ? (int?)null : json["max_range"].AsInt,
            Pellets = json["pellets"].IsNull ? (int?)null : json["pellets"].AsInt,
            Breach = json["breach"].IsNull ? (int?)null : json["breach"].AsInt,
            FuseMs = json["fuse_ms"].IsNull ? (int?)null : json["fuse_ms"].AsInt,
            SmokeMs = json["smoke_ms"].IsNull ? (int?)null : json["smoke_ms"].AsInt,
        };
    }

    /// <summary>A battle that he waits to come into.</summary>
    public sealed class Joining
    {
        public string Place { get; set; }
        public int Round { get; set; }
        public long MsLeft { get; set; }

        internal static Joining Read(JsonValue json) => json.IsNull ? null : new Joining
        {
            Place = json["place"].AsString,
            Round = json["round"].AsInt,
            MsLeft = json["ms_left"].AsLong,
        };
    }

    public sealed class KeptReplay
    {
        public string Battle { get; set; }
        /// <summary>In seconds since 1970.</summary>
        public long Saved { get; set; }
        /// <summary>Null for a damaged file.</summary>
        public string Place { get; set; }
        public List<string> Players { get; set; }
        public BattleResult? Result { get; set; }
        public string Summary { get; set; }
        public int? Rounds { get; set; }

        internal static KeptReplay Read(JsonValue json) => json.IsNull ? null : new KeptReplay
        {
            Battle = json["battle"].AsString,
            Saved = json["saved"].AsLong,
            Place = json["place"].AsString,
            Players = json["players"].AsList(item0 => item0.AsString),
            Result = json["result"].IsNull ? (BattleResult?)null : Words.ReadBattleResult(json["result"]),
            Summary = json["summary"].AsString,
            Rounds = json["rounds"].IsNull ? (int?)null : json["rounds"].AsInt,
        };
    }

    public sealed class KeptReplays
    {
        /// <summary>Newest first.</summary>
        public List<KeptReplay> Replays { get; set; }
        public int Limit { get; set; }

        internal static KeptReplays Read(JsonValue json) => json.IsNull ? null : new KeptReplays
        {
            Replays = json["replays"].AsList(item0 => global::Wego.KeptReplay.Read(item0)),
            Limit = json["limit"].AsInt,
        };
    }

    public sealed class Killer
    {
        public KillerKind Kind { get; set; }
        public string Name { get; set; }
        public string Weapon { get; set; }
        public Facing? Direction { get; set; }
        public Zone? Zone { get; set; }

        internal static Killer Read(JsonValue json) => json.IsNull ? null : new Killer
        {
            Kind = Words.ReadKillerKind(json["kind"]),
            Name = json["name"].AsString,
            Weapon = json["weapon"].AsString,
            Direction = json["direction"].IsNull ? (Facing?)null : Words.ReadFacing(json["direction"]),
            Zone = json["zone"].IsNull ? (Zone?)null : Words.ReadZone(json["zone"]),
        };
    }

    /// <summary>What a screen needs of the rules to lay out its controls.</summary>
    public sealed class Limits
    {
        public int RoundMs { get; set; }
        /// <summary>Null where the budget is time.</summary>
        public int? Points { get; set; }
        public List<Posture> Postures { get; set; }
        /// <summary>Whether the rules have the order `engage`.</summary>
        public bool Engage { get; set; }
        /// <summary>Likewise `treat`.</summary>
        public bool FirstAid { get; set; }
        /// <summary>Likewise `watch_in`.</summary>
        public bool WatchChoice { get; set; }
        /// <summary>Whether a watch fires at anyone in view, and not only at one who is stepping.</summary>
        public bool WatchOnSight { get; set; }
        public int WatchShots { get; set; }

        internal static Limits Read(JsonValue json) => json.IsNull ? null : new Limits
        {
            RoundMs = json["round_ms"].AsInt,
            Points = json["points"].IsNull ? (int?)null : json["points"].AsInt,
            Postures = json["postures"].AsList(item0 => Words.ReadPosture(item0)),
            Engage = json["engage"].AsBool,
            FirstAid = json["first_aid"].AsBool,
            WatchChoice = json["watch_choice"].AsBool,
            WatchOnSight = json["watch_on_sight"].AsBool,
            WatchShots = json["watch_shots"].AsInt,
        };
    }

    /// <summary>One that he may watch.</summary>
    public sealed class ListedBattle
    {
        public string Battle { get; set; }
        public string Mode { get; set; }
        public string Map { get; set; }
        public List<Seated> Players { get; set; }
        /// <summary>In milliseconds since 1970.</summary>
        public long Began { get; set; }
        /// <summary>For the whole field. Null if that cannot be watched.</summary>
        public int? RoundsLate { get; set; }
        /// <summary>The teams whose view can be watched.</summary>
        public List<string> OpenSides { get; set; }

        internal static ListedBattle Read(JsonValue json) => json.IsNull ? null : new ListedBattle
        {
            Battle = json["battle"].AsString,
            Mode = json["mode"].AsString,
            Map = json["map"].AsString,
            Players = json["players"].AsList(item0 => global::Wego.Seated.Read(item0)),
            Began = json["began"].AsLong,
            RoundsLate = json["rounds_late"].IsNull ? (int?)null : json["rounds_late"].AsInt,
            OpenSides = json["open_sides"].AsList(item0 => item0.AsString),
        };
    }

    public sealed class Log
    {
        public List<LogLine> Lines { get; set; }

        internal static Log Read(JsonValue json) => json.IsNull ? null : new Log
        {
            Lines = json["lines"].AsList(item0 => global::Wego.LogLine.Read(item0)),
        };
    }

    /// <summary>One sentence, and the moment that it tells of.</summary>
    public sealed class LogLine
    {
        /// <summary>Null while travelling.</summary>
        public int? Round { get; set; }
        public int Ms { get; set; }
        public LineKind Kind { get; set; }
        /// <summary>Whom it happened to.</summary>
        public string Soldier { get; set; }
        public Side Side { get; set; }
        public string Text { get; set; }

        internal static LogLine Read(JsonValue json) => json.IsNull ? null : new LogLine
        {
            Round = json["round"].IsNull ? (int?)null : json["round"].AsInt,
            Ms = json["ms"].AsInt,
            Kind = Words.ReadLineKind(json["kind"]),
            Soldier = json["soldier"].AsString,
            Side = Words.ReadSide(json["side"]),
            Text = json["text"].AsString,
        };
    }

    /// <summary>What is left of a move that carries on over several rounds.</summary>
    public sealed class LongRoute
    {
        /// <summary>How fast he goes.</summary>
        public Gait Gait { get; set; }
        /// <summary>Those still ahead. The last is the goal.</summary>
        public List<Cell> Waypoints { get; set; }

        internal static LongRoute Read(JsonValue json) => json.IsNull ? null : new LongRoute
        {
            Gait = Words.ReadGait(json["gait"]),
            Waypoints = json["waypoints"].AsList(item0 => global::Wego.Cell.Read(item0)),
        };
    }

    public sealed class LostItems
    {
        public string Kind { get; set; }
        public int Count { get; set; }
        public int Cartridges { get; set; }

        internal static LostItems Read(JsonValue json) => json.IsNull ? null : new LostItems
        {
            Kind = json["kind"].AsString,
            Count = json["count"].AsInt,
            Cartridges = json["cartridges"].AsInt,
        };
    }

    public sealed class MailEntry
    {
        /// <summary>`open_match` takes it too.</summary>
        public string Battle { get; set; }
        public string Mode { get; set; }
        /// <summary>Null in a queue.</summary>
        public string Code { get; set; }
        public List<string> Players { get; set; }
        /// <summary>In seconds since 1970.</summary>
        public long Since { get; set; }

        internal static MailEntry Read(JsonValue json) => json.IsNull ? null : new MailEntry
        {
            Battle = json["battle"].AsString,
            Mode = json["mode"].AsString,
            Code = json["code"].AsString,
            Players = json["players"].AsList(item0 => item0.AsString),
            Since = json["since"].AsLong,
        };
    }

    public sealed class MailMatch
    {
        public string Battle { get; set; }
        public string Mode { get; set; }
        public string Map { get; set; }
        public List<Seated> Players { get; set; }
        /// <summary>The next round to be played.</summary>
        public int Round { get; set; }
        public bool YourTurn { get; set; }
        /// <summary>The names of the others who are not ready.</summary>
        public List<string> WaitingFor { get; set; }
        /// <summary>In seconds since 1970. Null once it is over.</summary>
        public long? Deadline { get; set; }
        /// <summary>It stays in the list until he has seen its end.</summary>
        public bool Over { get; set; }

        internal static MailMatch Read(JsonValue json) => json.IsNull ? null : new MailMatch
        {
            Battle = json["battle"].AsString,
            Mode = json["mode"].AsString,
            Map = json["map"].AsString,
            Players = json["players"].AsList(item0 => global::Wego.Seated.Read(item0)),
            Round = json["round"].AsInt,
            YourTurn = json["your_turn"].AsBool,
            WaitingFor = json["waiting_for"].AsList(item0 => item0.AsString),
            Deadline = json["deadline"].IsNull ? (long?)null : json["deadline"].AsLong,
            Over = json["over"].AsBool,
        };
    }

    /// <summary>His matches by mail.</summary>
    public sealed class MailMatches
    {
        /// <summary>Those in which it is his turn come first, and then the most urgent.</summary>
        public List<MailMatch> Matches { get; set; }
        /// <summary>Places in queues, and challenges, that wait for others.</summary>
        public List<MailEntry> Entries { get; set; }

        internal static MailMatches Read(JsonValue json) => json.IsNull ? null : new MailMatches
        {
            Matches = json["matches"].AsList(item0 => global::Wego.MailMatch.Read(item0)),
            Entries = json["entries"].AsList(item0 => global::Wego.MailEntry.Read(item0)),
        };
    }

    public sealed class Member
    {
        public string Name { get; set; }
        public string Team { get; set; }
        public bool Own { get; set; }
        /// <summary>Empty for one that he has built.</summary>
        public string Squad { get; set; }
        public bool Ready { get; set; }
        public bool Away { get; set; }

        internal static Member Read(JsonValue json) => json.IsNull ? null : new Member
        {
            Name = json["name"].AsString,
            Team = json["team"].AsString,
            Own = json["own"].AsBool,
            Squad = json["squad"].AsString,
            Ready = json["ready"].AsBool,
            Away = json["away"].AsBool,
        };
    }

    public sealed class Mode
    {
        public string Name { get; set; }
        public string Title { get; set; }
        public string Description { get; set; }
        public int Teams { get; set; }
        public int PlayersPerTeam { get; set; }
        public int Computers { get; set; }
        public List<string> Squads { get; set; }
        /// <summary>This and the rest are null or empty on a server of the first release.</summary>
        public GridKind? Grid { get; set; }
        public int? RoundMs { get; set; }
        public int? Points { get; set; }
        public List<string> Maps { get; set; }
        /// <summary>Whether it starts with round 0.</summary>
        public bool Deployment { get; set; }
        /// <summary>Empty for a plain fight between equal teams.</summary>
        public List<ModeSide> Sides { get; set; }
        /// <summary>What a squad can be built from.</summary>
        public List<HireClass> Classes { get; set; }
        public List<Ware> Shop { get; set; }
        /// <summary>Null if it is the server's usual.</summary>
        public int? PlanningMs { get; set; }
        /// <summary>Whether rounds wait for players who are not connected.</summary>
        public bool ByMail { get; set; }
        public bool Rated { get; set; }
        /// <summary>Whether it can have spectators.</summary>
        public bool Spectators { get; set; }

        internal static Mode Read(JsonValue json) => json.IsNull ? null : new Mode
        {
            Name = json["name"].AsString,
            Title = json["title"].AsString,
            Description = json["description"].AsString,
            Teams = json["teams"].AsInt,
            PlayersPerTeam = json["players_per_team"].AsInt,
            Computers = json["computers"].AsInt,
            Squads = json["squads"].AsList(item0 => item0.AsString),
            Grid = json["grid"].IsNull ? (GridKind?)null : Words.ReadGridKind(json["grid"]),
            RoundMs = json["round_ms"].IsNull ? (int?)null : json["round_ms"].AsInt,
            Points = json["points"].IsNull ? (int?)null : json["points"].AsInt,
            Maps = json["maps"].AsList(item0 => item0.AsString),
            Deployment = json["deployment"].AsBool,
            Sides = json["sides"].AsList(item0 => global::Wego.ModeSide.Read(item0)),
            Classes = json["classes"].AsList(item0 => global::Wego.HireClass.Read(item0)),
            Shop = json["shop"].AsList(item0 => global::Wego.Ware.Read(item0)),
            PlanningMs = json["planning_ms"].IsNull ? (int?)null : json["planning_ms"].AsInt,
            ByMail = json["by_mail"].AsBool,
            Rated = json["rated"].AsBool,
            Spectators = json["spectators"].AsBool,
        };
    }

    public sealed class ModeNumbers
    {
        public int Ms { get; set; }
        public int Points { get; set; }
        public int Cartridges { get; set; }
        public int Accuracy { get; set; }
        public int Critical { get; set; }

        internal static ModeNumbers Read(JsonValue json) => json.IsNull ? null : new ModeNumbers
        {
            Ms = json["ms"].AsInt,
            Points = json["points"].AsInt,
            Cartridges = json["cartridges"].AsInt,
            Accuracy = json["accuracy"].AsInt,
            Critical = json["critical"].AsInt,
        };
    }

    /// <summary>One team of a mode.</summary>
    public sealed class ModeSide
    {
        public string Team { get; set; }
        /// <summary>Null if the host gave none.</summary>
        public string Title { get; set; }
        /// <summary>Seats that people can take.</summary>
        public int Players { get; set; }
        /// <summary>Seats that are always the computer's.</summary>
        public int Computers { get; set; }
        public Strength Strength { get; set; }
        public List<string> Squads { get; set; }
        /// <summary>What a built squad may cost. With 0, none can be built.</summary>
        public int Budget { get; set; }
        public int MaxSoldiers { get; set; }
        /// <summary>A sentence for each that is no secret.</summary>
        public List<string> Objectives { get; set; }

        internal static ModeSide Read(JsonValue json) => json.IsNull ? null : new ModeSide
        {
            Team = json["team"].AsString,
            Title = json["title"].AsString,
            Players = json["players"].AsInt,
            Computers = json["computers"].AsInt,
            Strength = Words.ReadStrength(json["strength"]),
            Squads = json["squads"].AsList(item0 => item0.AsString),
            Budget = json["budget"].AsInt,
            MaxSoldiers = json["max_soldiers"].AsInt,
            Objectives = json["objectives"].AsList(item0 => item0.AsString),
        };
    }

    public sealed class Offer
    {
        public string Battle { get; set; }
        /// <summary>Their names. With none, the offer is withdrawn.</summary>
        public List<string> By { get; set; }

        internal static Offer Read(JsonValue json) => json.IsNull ? null : new Offer
        {
            Battle = json["battle"].AsString,
            By = json["by"].AsList(item0 => item0.AsString),
        };
    }

    public sealed class OneFilm
    {
        public Film Film { get; set; }

        internal static OneFilm Read(JsonValue json) => json.IsNull ? null : new OneFilm
        {
            Film = global::Wego.Film.Read(json["film"]),
        };
    }

    /// <summary>What a game is opened with.</summary>
    public sealed class Options : Writable
    {
        /// <summary>`HOST:PORT`. By default it is `127.0.0.1:7777`.</summary>
        public string Server { get; set; }
        /// <summary>Others of the same world.</summary>
        public List<string> MoreServers { get; set; }
        /// <summary>Without one he has the name in his profile.</summary>
        public string Name { get; set; }
        /// <summary>A JWT from the host's backend. Without one he is a guest.</summary>
        public string Ticket { get; set; }
        /// <summary>The key that the server must have, in hex.</summary>
        public string ServerKey { get; set; }
        /// <summary>The folder for his guest account and replays. If it is empty, nothing is kept.</summary>
        public string Profile { get; set; }
        /// <summary>Whether replies and events tell the state by `changes`.</summary>
        public bool? Changes { get; set; }
        /// <summary>With 0, he is offered only modes without objectives, deployment, classes or doors.</summary>
        public int? Edition { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("server", Server);
            json.Add("more_servers", MoreServers);
            json.Add("name", Name);
            json.Add("ticket", Ticket);
            json.Add("server_key", ServerKey);
            json.Add("profile", Profile);
            json.Add("changes", Changes);
            json.Add("edition", Edition);
        }
    }

    public sealed class PastBattle
    {
        public string Battle { get; set; }
        /// <summary>In seconds since 1970.</summary>
        public long Finished { get; set; }
        public string Place { get; set; }
        public string Reason { get; set; }
        public BattleResult Result { get; set; }
        public string Winner { get; set; }
        /// <summary>Null for a location's battle, and for one that the first release played.</summary>
        public string Map { get; set; }
        public int? Rounds { get; set; }
        public List<Score> Scores { get; set; }
        public List<PastSeat> Seats { get; set; }

        internal static PastBattle Read(JsonValue json) => json.IsNull ? null : new PastBattle
        {
            Battle = json["battle"].AsString,
            Finished = json["finished"].AsLong,
            Place = json["place"].AsString,
            Reason = json["reason"].AsString,
            Result = Words.ReadBattleResult(json["result"]),
            Winner = json["winner"].AsString,
            Map = json["map"].AsString,
            Rounds = json["rounds"].IsNull ? (int?)null : json["rounds"].AsInt,
            Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
            Seats = json["seats"].AsList(item0 => global::Wego.PastSeat.Read(item0)),
        };
    }

    public sealed class PastEnding
    {
        /// <summary>The event that told of it.</summary>
        public string Event { get; set; }
        public string Battle { get; set; }
        public string Reason { get; set; }
        public string Text { get; set; }
        public string Winner { get; set; }
        /// <summary>A battle that he missed has no seed.</summary>
        public string Seed { get; set; }
        /// <summary>Whether the seed is the one that was promised at the start.</summary>
        public bool? SeedMatches { get; set; }
        public string Place { get; set; }
        public BattleResult Result { get; set; }
        public string Cause { get; set; }
        /// <summary>How it went, for people.</summary>
        public string Summary { get; set; }
        public List<string> Winners { get; set; }
        public List<string> Players { get; set; }
        public List<SquadReport> Squads { get; set; }
        public int? Rounds { get; set; }
        /// <summary>Empty if it had no objectives.</summary>
        public List<Score> Scores { get; set; }
        public Decider DecidedBy { get; set; }
        public bool WhileAway { get; set; }
        /// <summary>Whether its replay is kept: in the profile, or with a gateway by the client.</summary>
        public bool Replay { get; set; }
        /// <summary>Whom `rematch` would ask.</summary>
        public Opponents? Rematch { get; set; }

        internal static PastEnding Read(JsonValue json) => json.IsNull ? null : new PastEnding
        {
            Event = json["event"].AsString,
            Battle = json["battle"].AsString,
            Reason = json["reason"].AsString,
            Text = json["text"].AsString,
            Winner = json["winner"].AsString,
            Seed = json["seed"].AsString,
            SeedMatches = json["seed_matches"].IsNull ? (bool?)null : json["seed_matches"].AsBool,
            Place = json["place"].AsString,
            Result = Words.ReadBattleResult(json["result"]),
            Cause = json["cause"].AsString,
            Summary = json["summary"].AsString,
            Winners = json["winners"].AsList(item0 => item0.AsString),
            Players = json["players"].AsList(item0 => item0.AsString),
            Squads = json["squads"].AsList(item0 => global::Wego.SquadReport.Read(item0)),
            Rounds = json["rounds"].IsNull ? (int?)null : json["rounds"].AsInt,
            Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
            DecidedBy = global::Wego.Decider.Read(json["decided_by"]),
            WhileAway = json["while_away"].AsBool,
            Replay = json["replay"].AsBool,
            Rematch = json["rematch"].IsNull ? (Opponents?)null : Words.ReadOpponents(json["rematch"]),
        };
    }

    public sealed class PastSeat
    {
        public string Name { get; set; }
        public string Team { get; set; }
        public bool Computer { get; set; }
        public bool Own { get; set; }
        public string Squad { get; set; }
        /// <summary>`won`, `lost`, `drew`, `wiped_out`, `resigned`, `forfeited`, `never_came`, `computer` or `undecided`.</summary>
        public string Fate { get; set; }
        public int Kills { get; set; }
        public int Damage { get; set; }
        /// <summary>These two are null unless it was rated.</summary>
        public int? RatingBefore { get; set; }
        public int? RatingAfter { get; set; }

        internal static PastSeat Read(JsonValue json) => json.IsNull ? null : new PastSeat
        {
            Name = json["name"].AsString,
            Team = json["team"].AsString,
            Computer = json["computer"].AsBool,
            Own = json["own"].AsBool,
            Squad = json["squad"].AsString,
            Fate = json["fate"].AsString,
            Kills = json["kills"].AsInt,
            Damage = json["damage"].AsInt,
            RatingBefore = json["rating_before"].IsNull ? (int?)null : json["rating_before"].AsInt,
            RatingAfter = json["rating_after"].IsNull ? (int?)null : json["rating_after"].AsInt,
        };
    }

    public sealed class Pile
    {
        public string Id { get; set; }
        public Cell Cell { get; set; }
        public PileKind Kind { get; set; }
        public bool Corpse { get; set; }
        public bool Open { get; set; }
        public List<Item> Items { get; set; }

        internal static Pile Read(JsonValue json) => json.IsNull ? null : new Pile
        {
            Id = json["id"].AsString,
            Cell = global::Wego.Cell.Read(json["cell"]),
            Kind = Words.ReadPileKind(json["kind"]),
            Corpse = json["corpse"].AsBool,
            Open = json["open"].AsBool,
            Items = json["items"].AsList(item0 => global::Wego.Item.Read(item0)),
        };
    }

    /// <summary>The shortest way to a place.</summary>
    public sealed class Place
    {
        public string Name { get; set; }
        public bool City { get; set; }
        /// <summary>Its column and row on the map of the world.</summary>
        public List<int> At { get; set; }
        public List<string> Exits { get; set; }
        /// <summary>Null if there is no way.</summary>
        public int? ExitsAway { get; set; }
        /// <summary>Where the first exit leads. Null if he is there, or there is no way.</summary>
        public string Via { get; set; }
        /// <summary>The place before it on the way from where he is.</summary>
        public string From { get; set; }

        internal static Place Read(JsonValue json) => json.IsNull ? null : new Place
        {
            Name = json["name"].AsString,
            City = json["city"].AsBool,
            At = json["at"].AsList(item0 => item0.AsInt),
            Exits = json["exits"].AsList(item0 => item0.AsString),
            ExitsAway = json["exits_away"].IsNull ? (int?)null : json["exits_away"].AsInt,
            Via = json["via"].AsString,
            From = json["from"].AsString,
        };
    }

    public sealed class Player
    {
        public string Seat { get; set; }
        public string Team { get; set; }
        public string Name { get; set; }
        public bool Computer { get; set; }
        public bool Ready { get; set; }
        /// <summary>His connection is lost.</summary>
        public bool Away { get; set; }
        /// <summary>He has resigned or was put out, or is a teammate whose squad has fallen.</summary>
        public bool Out { get; set; }
        public string Departure { get; set; }

        internal static Player Read(JsonValue json) => json.IsNull ? null : new Player
        {
            Seat = json["seat"].AsString,
            Team = json["team"].AsString,
            Name = json["name"].AsString,
            Computer = json["computer"].AsBool,
            Ready = json["ready"].AsBool,
            Away = json["away"].AsBool,
            Out = json["out"].AsBool,
            Departure = json["departure"].AsString,
        };
    }

    /// <summary>Where a soldier is, and how.</summary>
    public sealed class SoldierPose : Writable
    {
        /// <summary>The cell that he counts as being in.</summary>
        public Cell Cell { get; set; }
        /// <summary>Where he looks.</summary>
        public Facing Facing { get; set; }
        /// <summary>How low he keeps.</summary>
        public Posture Posture { get; set; }

        internal static SoldierPose Read(JsonValue json) => json.IsNull ? null : new SoldierPose
        {
            Cell = global::Wego.Cell.Read(json["cell"]),
            Facing = Words.ReadFacing(json["facing"]),
            Posture = Words.ReadPosture(json["posture"]),
        };

        internal override void Write(JsonWriter json)
        {
            json.Add("cell", Cell);
            json.Add("facing", Facing);
            json.Add("posture", Posture);
        }
    }

    /// <summary>One soldier's orders, and what is foreseen to come of them.</summary>
    public sealed class SoldierQueue
    {
        public string Soldier { get; set; }
        public int End { get; set; }
        public int? PointsLeft { get; set; }
        public SoldierPose Pose { get; set; }
        public int Cartridges { get; set; }
        public Weapon Weapon { get; set; }
        public List<PlannedAction> Actions { get; set; }
        public Carried Carried { get; set; }
        public List<Cell> Steps { get; set; }
        public List<Wait> Waits { get; set; }
        /// <summary>As the plan leaves it.</summary>
        public Gear Gear { get; set; }

        internal static SoldierQueue Read(JsonValue json) => json.IsNull ? null : new SoldierQueue
        {
            Soldier = json["soldier"].AsString,
            End = json["end"].AsInt,
            PointsLeft = json["points_left"].IsNull ? (int?)null : json["points_left"].AsInt,
            Pose = global::Wego.SoldierPose.Read(json["pose"]),
            Cartridges = json["cartridges"].AsInt,
            Weapon = global::Wego.Weapon.Read(json["weapon"]),
            Actions = json["actions"].AsList(item0 => global::Wego.PlannedAction.Read(item0)),
            Carried = global::Wego.Carried.Read(json["carried"]),
            Steps = json["steps"].AsList(item0 => global::Wego.Cell.Read(item0)),
            Waits = json["waits"].AsList(item0 => global::Wego.Wait.Read(item0)),
            Gear = global::Wego.Gear.Read(json["gear"]),
        };
    }

    public sealed class Rank
    {
        /// <summary>From 1. Null past 10,000.</summary>
        public int? Place { get; set; }
        public string Name { get; set; }
        public int Rating { get; set; }
        public int Battles { get; set; }
        public int Wins { get; set; }

        internal static Rank Read(JsonValue json) => json.IsNull ? null : new Rank
        {
            Place = json["place"].IsNull ? (int?)null : json["place"].AsInt,
            Name = json["name"].AsString,
            Rating = json["rating"].AsInt,
            Battles = json["battles"].AsInt,
            Wins = json["wins"].AsInt,
        };
    }

    public sealed class Recruit
    {
        public string Name { get; set; }
        public Stats Stats { get; set; }
        public List<string> Weapons { get; set; }
        public List<Supply> Gear { get; set; }

        internal static Recruit Read(JsonValue json) => json.IsNull ? null : new Recruit
        {
            Name = json["name"].AsString,
            Stats = global::Wego.Stats.Read(json["stats"]),
            Weapons = json["weapons"].AsList(item0 => item0.AsString),
            Gear = json["gear"].AsList(item0 => global::Wego.Supply.Read(item0)),
        };
    }

    /// <summary>The replay that is open.</summary>
    public sealed class Replay
    {
        /// <summary>Null if its file does not say.</summary>
        public string Battle { get; set; }
        public string Place { get; set; }
        public int Rounds { get; set; }
        public int RoundMs { get; set; }
        public List<ReplayTeam> Teams { get; set; }
        /// <summary>Those whose view can be shown.</summary>
        public List<ReplayTeam> Sides { get; set; }
        /// <summary>Why there are none.</summary>
        public string NoSides { get; set; }
        public ReplayEnding Ending { get; set; }

        internal static Replay Read(JsonValue json) => json.IsNull ? null : new Replay
        {
            Battle = json["battle"].AsString,
            Place = json["place"].AsString,
            Rounds = json["rounds"].AsInt,
            RoundMs = json["round_ms"].AsInt,
            Teams = json["teams"].AsList(item0 => global::Wego.ReplayTeam.Read(item0)),
            Sides = json["sides"].AsList(item0 => global::Wego.ReplayTeam.Read(item0)),
            NoSides = json["no_sides"].AsString,
            Ending = global::Wego.ReplayEnding.Read(json["ending"]),
        };
    }

    public sealed class ReplayEnding
    {
        public string Text { get; set; }
        public string Winner { get; set; }

        internal static ReplayEnding Read(JsonValue json) => json.IsNull ? null : new ReplayEnding
        {
            Text = json["text"].AsString,
            Winner = json["winner"].AsString,
        };
    }

    public sealed class ReplayTeam
    {
        public string Team { get; set; }
        public string Name { get; set; }

        internal static ReplayTeam Read(JsonValue json) => json.IsNull ? null : new ReplayTeam
        {
            Team = json["team"].AsString,
            Name = json["name"].AsString,
        };
    }

    public sealed class Score
    {
        public string Team { get; set; }
        public int Points { get; set; }

        internal static Score Read(JsonValue json) => json.IsNull ? null : new Score
        {
            Team = json["team"].AsString,
            Points = json["points"].AsInt,
        };
    }

    public sealed class Seated
    {
        public string Name { get; set; }
        public string Team { get; set; }
        public bool Computer { get; set; }
        public bool Own { get; set; }

        internal static Seated Read(JsonValue json) => json.IsNull ? null : new Seated
        {
            Name = json["name"].AsString,
            Team = json["team"].AsString,
            Computer = json["computer"].AsBool,
            Own = json["own"].AsBool,
        };
    }

    /// <summary>Each cell is its row times the map's width, plus its column.</summary>
    public sealed class Sight
    {
        public List<int> Cells { get; set; }
        /// <summary>Those of each pose, if they were asked for.</summary>
        public List<List<int>> Each { get; set; }

        internal static Sight Read(JsonValue json) => json.IsNull ? null : new Sight
        {
            Cells = json["cells"].AsList(item0 => item0.AsInt),
            Each = json["each"].AsList(item0 => item0.AsList(item1 => item1.AsInt)),
        };
    }

    /// <summary>Where a soldier is, and how.</summary>
    public sealed class Soldier
    {
        public string Id { get; set; }
        public string Name { get; set; }
        public string Team { get; set; }
        public string Seat { get; set; }
        public Side Side { get; set; }
        /// <summary>His place in his squad, from 1, for the whole battle. Null for those of other players.</summary>
        public int? Number { get; set; }
        /// <summary>Who commands him. Null in the world.</summary>
        public string Player { get; set; }
        public Presence Presence { get; set; }
        /// <summary>The cell that he counts as being in.</summary>
        public Cell Cell { get; set; }
        /// <summary>Where he looks.</summary>
        public Facing Facing { get; set; }
        /// <summary>How low he keeps.</summary>
        public Posture Posture { get; set; }
        public int Health { get; set; }
        public bool Red { get; set; }
        public string Weapon { get; set; }
        public SoldierClass Class { get; set; }
        public List<string> Armor { get; set; }
        /// <summary>These three are known only of his side's living soldiers.</summary>
        public Stats Stats { get; set; }
        public Standing Standing { get; set; }
        public List<Item> Items { get; set; }

        internal static Soldier Read(JsonValue json) => json.IsNull ? null : new Soldier
        {
            Id = json["id"].AsString,
            Name = json["name"].AsString,
            Team = json["team"].AsString,
            Seat = json["seat"].AsString,
            Side = Words.ReadSide(json["side"]),
            Number = json["number"].IsNull ? (int?)null : json["number"].AsInt,
            Player = json["player"].AsString,
            Presence = Words.ReadPresence(json["presence"]),
            Cell = global::Wego.Cell.Read(json["cell"]),
            Facing = Words.ReadFacing(json["facing"]),
            Posture = Words.ReadPosture(json["posture"]),
            Health = json["health"].AsInt,
            Red = json["red"].AsBool,
            Weapon = json["weapon"].AsString,
            Class = global::Wego.SoldierClass.Read(json["class"]),
            Armor = json["armor"].AsList(item0 => item0.AsString),
            Stats = global::Wego.Stats.Read(json["stats"]),
            Standing = global::Wego.Standing.Read(json["standing"]),
            Items = json["items"].AsList(item0 => global::Wego.Item.Read(item0)),
        };
    }

    /// <summary>Its numbers hold for him in place of the map's.</summary>
    public sealed class SoldierClass
    {
        public string Name { get; set; }
        public int FullHealth { get; set; }
        public int SightRange { get; set; }
        /// <summary>In percent of the usual.</summary>
        public int Pace { get; set; }

        internal static SoldierClass Read(JsonValue json) => json.IsNull ? null : new SoldierClass
        {
            Name = json["name"].AsString,
            FullHealth = json["full_health"].AsInt,
            SightRange = json["sight_range"].AsInt,
            Pace = json["pace"].AsInt,
        };
    }

    public sealed class Squad
    {
        public string Title { get; set; }
        public string Description { get; set; }
        public List<Recruit> Soldiers { get; set; }

        internal static Squad Read(JsonValue json) => json.IsNull ? null : new Squad
        {
            Title = json["title"].AsString,
            Description = json["description"].AsString,
            Soldiers = json["soldiers"].AsList(item0 => global::Wego.Recruit.Read(item0)),
        };
    }

    public sealed class SquadReport
    {
        public string Name { get; set; }
        public string Team { get; set; }
        public bool Computer { get; set; }
        public bool Own { get; set; }
        public string Departure { get; set; }
        public List<Survivor> Soldiers { get; set; }
        public int Fallen { get; set; }

        internal static SquadReport Read(JsonValue json) => json.IsNull ? null : new SquadReport
        {
            Name = json["name"].AsString,
            Team = json["team"].AsString,
            Computer = json["computer"].AsBool,
            Own = json["own"].AsBool,
            Departure = json["departure"].AsString,
            Soldiers = json["soldiers"].AsList(item0 => global::Wego.Survivor.Read(item0)),
            Fallen = json["fallen"].AsInt,
        };
    }

    /// <summary>What a soldier does in a round for which he has no orders.</summary>
    public sealed class Standing
    {
        /// <summary>The move that he carries on with.</summary>
        public LongRoute Route { get; set; }
        /// <summary>Whether he takes up his watch again.</summary>
        public bool Watch { get; set; }

        internal static Standing Read(JsonValue json) => json.IsNull ? null : new Standing
        {
            Route = global::Wego.LongRoute.Read(json["route"]),
            Watch = json["watch"].AsBool,
        };
    }

    /// <summary>All that a screen shows.</summary>
    public sealed class State
    {
        public string Name { get; set; }
        public string Account { get; set; }
        public Connection Connection { get; set; }
        public long? RoundTripMs { get; set; }
        public List<Mode> Modes { get; set; }
        /// <summary>By name.</summary>
        public Dictionary<string, Squad> Squads { get; set; }
        /// <summary>Null unless the server has said.</summary>
        public bool? HasWorld { get; set; }
        /// <summary>The server is about to restart.</summary>
        public bool Draining { get; set; }
        public Waiting Waiting { get; set; }
        public Battle Battle { get; set; }
        /// <summary>A battle that ended while he was away.</summary>
        public PastEnding Missed { get; set; }
        /// <summary>Who waits for him to play their last battle again.</summary>
        public Offer Rematch { get; set; }
        public Replay Replay { get; set; }
        public Joining Joining { get; set; }
        /// <summary>In the world: who is in his location.</summary>
        public List<Companion> Company { get; set; }
        public Death Death { get; set; }
        public List<Corpse> Corpses { get; set; }
        /// <summary>His matches by mail. Those in which it is his turn come first.</summary>
        public List<MailMatch> Matches { get; set; }
        /// <summary>By mail: places in queues, and challenges, that wait for others.</summary>
        public List<MailEntry> Entries { get; set; }
        /// <summary>The names of those whose chat he does not get.</summary>
        public List<string> Muted { get; set; }

        internal static State Read(JsonValue json) => json.IsNull ? null : new State
        {
            Name = json["name"].AsString,
            Account = json["account"].AsString,
            Connection = global::Wego.Connection.Read(json["connection"]),
            RoundTripMs = json["round_trip_ms"].IsNull ? (long?)null : json["round_trip_ms"].AsLong,
            Modes = json["modes"].AsList(item0 => global::Wego.Mode.Read(item0)),
            Squads = json["squads"].AsMap(item0 => global::Wego.Squad.Read(item0)),
            HasWorld = json["has_world"].IsNull ? (bool?)null : json["has_world"].AsBool,
            Draining = json["draining"].AsBool,
            Waiting = global::Wego.Waiting.Read(json["waiting"]),
            Battle = global::Wego.Battle.Read(json["battle"]),
            Missed = global::Wego.PastEnding.Read(json["missed"]),
            Rematch = global::Wego.Offer.Read(json["rematch"]),
            Replay = global::Wego.Replay.Read(json["replay"]),
            Joining = global::Wego.Joining.Read(json["joining"]),
            Company = json["company"].AsList(item0 => global::Wego.Companion.Read(item0)),
            Death = global::Wego.Death.Read(json["death"]),
            Corpses = json["corpses"].AsList(item0 => global::Wego.Corpse.Read(item0)),
            Matches = json["matches"].AsList(item0 => global::Wego.MailMatch.Read(item0)),
            Entries = json["entries"].AsList(item0 => global::Wego.MailEntry.Read(item0)),
            Muted = json["muted"].AsList(item0 => item0.AsString),
        };
    }

    /// <summary>A soldier's abilities. Each runs from 1 to 10, and 5 is average.</summary>
    public sealed class Stats
    {
        /// <summary>Raises his chance to dodge.</summary>
        public int Agility { get; set; }
        /// <summary>Shortens his steps.</summary>
        public int Endurance { get; set; }

        internal static Stats Read(JsonValue json) => json.IsNull ? null : new Stats
        {
            Agility = json["agility"].AsInt,
            Endurance = json["endurance"].AsInt,
        };
    }

    public sealed class Supply
    {
        public string Title { get; set; }
        public int Count { get; set; }

        internal static Supply Read(JsonValue json) => json.IsNull ? null : new Supply
        {
            Title = json["title"].AsString,
            Count = json["count"].AsInt,
        };
    }

    public sealed class Survivor
    {
        public string Name { get; set; }
        /// <summary>0 if he has fallen.</summary>
        public int Health { get; set; }

        internal static Survivor Read(JsonValue json) => json.IsNull ? null : new Survivor
        {
            Name = json["name"].AsString,
            Health = json["health"].AsInt,
        };
    }

    /// <summary>Where a grenade can go. Each cell is its row times the map's width, plus its column.</summary>
    public sealed class Throw
    {
        public Cell From { get; set; }
        public List<int> Cells { get; set; }
        /// <summary>For the cell asked about, if it can be reached: each cell that the blast hurts, and the damage.</summary>
        public List<List<int>> Blast { get; set; }
        /// <summary>Why that cell cannot be reached.</summary>
        public string Text { get; set; }
        public bool TurnsRed { get; set; }

        internal static Throw Read(JsonValue json) => json.IsNull ? null : new Throw
        {
            From = global::Wego.Cell.Read(json["from"]),
            Cells = json["cells"].AsList(item0 => item0.AsInt),
            Blast = json["blast"].AsList(item0 => item0.AsList(item1 => item1.AsInt)),
            Text = json["text"].AsString,
            TurnsRed = json["turns_red"].AsBool,
        };
    }

    /// <summary>What a spectator is shown. One of the two is null.</summary>
    public sealed class Vantage
    {
        /// <summary>Whose view it is.</summary>
        public string Team { get; set; }
        /// <summary>For the whole field, which is empty until its first round is that old.</summary>
        public int? RoundsLate { get; set; }

        internal static Vantage Read(JsonValue json) => json.IsNull ? null : new Vantage
        {
            Team = json["team"].AsString,
            RoundsLate = json["rounds_late"].IsNull ? (int?)null : json["rounds_late"].AsInt,
        };
    }

    /// <summary>The state of a viewer that has no game behind it.</summary>
    public sealed class ViewerState
    {
        public Replay Replay { get; set; }

        internal static ViewerState Read(JsonValue json) => json.IsNull ? null : new ViewerState
        {
            Replay = global::Wego.Replay.Read(json["replay"]),
        };
    }

    /// <summary>He lets a comrade pass.</summary>
    public sealed class Wait
    {
        public Cell Cell { get; set; }
        public int Start { get; set; }
        public int End { get; set; }

        internal static Wait Read(JsonValue json) => json.IsNull ? null : new Wait
        {
            Cell = global::Wego.Cell.Read(json["cell"]),
            Start = json["start"].AsInt,
            End = json["end"].AsInt,
        };
    }

    /// <summary>A queue or a private room.</summary>
    public sealed class Waiting
    {
        public string Mode { get; set; }
        /// <summary>Null in a queue.</summary>
        public string Code { get; set; }
        public List<Member> Players { get; set; }
        public bool Owner { get; set; }
        /// <summary>In the room of a rematch, those who may yet come.</summary>
        public List<string> Invited { get; set; }
        /// <summary>Until the computer takes a queue's free seats.</summary>
        public long? FillsInMs { get; set; }
        /// <summary>By mail: the entry, which waits while he is away. `leave` puts it away, and `cancel` ends it.</summary>
        public string Entry { get; set; }

        internal static Waiting Read(JsonValue json) => json.IsNull ? null : new Waiting
        {
            Mode = json["mode"].AsString,
            Code = json["code"].AsString,
            Players = json["players"].AsList(item0 => global::Wego.Member.Read(item0)),
            Owner = json["owner"].AsBool,
            Invited = json["invited"].AsList(item0 => item0.AsString),
            FillsInMs = json["fills_in_ms"].IsNull ? (long?)null : json["fills_in_ms"].AsLong,
            Entry = json["entry"].AsString,
        };
    }

    /// <summary>An item that can be bought for a soldier.</summary>
    public sealed class Ware
    {
        public string Name { get; set; }
        public string Title { get; set; }
        /// <summary>Its table in the file of items, such as `weapons`.</summary>
        public string Table { get; set; }
        public int Cost { get; set; }

        internal static Ware Read(JsonValue json) => json.IsNull ? null : new Ware
        {
            Name = json["name"].AsString,
            Title = json["title"].AsString,
            Table = json["table"].AsString,
            Cost = json["cost"].AsInt,
        };
    }

    public sealed class Weapon
    {
        public string Kind { get; set; }
        public int Magazine { get; set; }
        public List<WeaponMode> Modes { get; set; }

        internal static Weapon Read(JsonValue json) => json.IsNull ? null : new Weapon
        {
            Kind = json["kind"].AsString,
            Magazine = json["magazine"].AsInt,
            Modes = json["modes"].AsList(item0 => global::Wego.WeaponMode.Read(item0)),
        };
    }

    public sealed class WeaponMode
    {
        public FireMode Mode { get; set; }
        public int Ms { get; set; }
        public int Points { get; set; }

        internal static WeaponMode Read(JsonValue json) => json.IsNull ? null : new WeaponMode
        {
            Mode = Words.ReadFireMode(json["mode"]),
            Ms = json["ms"].AsInt,
            Points = json["points"].AsInt,
        };
    }

    /// <summary>The kinds from `outfitted` on, and the keys that may be left out, come only in a forecast or in the truth of a replay.</summary>
    public sealed class FilmEvent
    {
        public int Ms { get; set; }
        public string Soldier { get; set; }
        public string Event { get; set; }
        public Facing? Facing { get; set; }
        public Cell? Cell { get; set; }
        public int? Time { get; set; }
        public bool? Run { get; set; }
        public Posture? Posture { get; set; }
        public SoldierPose Pose { get; set; }
        public int? Health { get; set; }
        public string Weapon { get; set; }
        public bool? Red { get; set; }
        public FireMode? Mode { get; set; }
        public bool? Overwatch { get; set; }
        public string Target { get; set; }
        public string By { get; set; }
        public Facing? Direction { get; set; }
        public Cell? From { get; set; }
        public Impact? Impact { get; set; }
        public Zone? Zone { get; set; }
        public int? Damage { get; set; }
        public string Item { get; set; }
        public List<int> Witnesses { get; set; }
        public string Deed { get; set; }
        public string Text { get; set; }
        public int? Order { get; set; }
        public string Reason { get; set; }
        public string Team { get; set; }
        public Ground? Ground { get; set; }
        public string Pile { get; set; }
        public bool? Corpse { get; set; }
        public Fixture Fixture { get; set; }
        public Hazard Hazard { get; set; }
        public int? Points { get; set; }
        public List<int?> Armor { get; set; }
        public string Id { get; set; }

        internal static FilmEvent Read(JsonValue json) => json.IsNull ? null : new FilmEvent
        {
            Ms = json["ms"].AsInt,
            Soldier = json["soldier"].AsString,
            Event = json["event"].AsString,
            Facing = json["facing"].IsNull ? (Facing?)null : Words.ReadFacing(json["facing"]),
            Cell = json["cell"].IsNull ? (Cell?)null : global::Wego.Cell.Read(json["cell"]),
            Time = json["time"].IsNull ? (int?)null : json["time"].AsInt,
            Run = json["run"].IsNull ? (bool?)null : json["run"].AsBool,
            Posture = json["posture"].IsNull ? (Posture?)null : Words.ReadPosture(json["posture"]),
            Pose = global::Wego.SoldierPose.Read(json["pose"]),
            Health = json["health"].IsNull ? (int?)null : json["health"].AsInt,
            Weapon = json["weapon"].AsString,
            Red = json["red"].IsNull ? (bool?)null : json["red"].AsBool,
            Mode = json["mode"].IsNull ? (FireMode?)null : Words.ReadFireMode(json["mode"]),
            Overwatch = json["overwatch"].IsNull ? (bool?)null : json["overwatch"].AsBool,
            Target = json["target"].AsString,
            By = json["by"].AsString,
            Direction = json["direction"].IsNull ? (Facing?)null : Words.ReadFacing(json["direction"]),
            From = json["from"].IsNull ? (Cell?)null : global::Wego.Cell.Read(json["from"]),
            Impact = json["impact"].IsNull ? (Impact?)null : Words.ReadImpact(json["impact"]),
            Zone = json["zone"].IsNull ? (Zone?)null : Words.ReadZone(json["zone"]),
            Damage = json["damage"].IsNull ? (int?)null : json["damage"].AsInt,
            Item = json["item"].AsString,
            Witnesses = json["witnesses"].AsList(item0 => item0.AsInt),
            Deed = json["deed"].AsString,
            Text = json["text"].AsString,
            Order = json["order"].IsNull ? (int?)null : json["order"].AsInt,
            Reason = json["reason"].AsString,
            Team = json["team"].AsString,
            Ground = json["ground"].IsNull ? (Ground?)null : Words.ReadGround(json["ground"]),
            Pile = json["pile"].AsString,
            Corpse = json["corpse"].IsNull ? (bool?)null : json["corpse"].AsBool,
            Fixture = global::Wego.Fixture.Read(json["fixture"]),
            Hazard = global::Wego.Hazard.Read(json["hazard"]),
            Points = json["points"].IsNull ? (int?)null : json["points"].AsInt,
            Armor = json["armor"].AsList(item0 => item0.IsNull ? (int?)null : item0.AsInt),
            Id = json["id"].AsString,
        };
    }

    /// <summary>Does nothing.</summary>
    public sealed class StateCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "state");
        }
    }

    /// <summary>Logs in anew.</summary>
    public sealed class ReconnectCommand : Change
    {
        public string Name { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "reconnect");
            json.Add("name", Name);
        }
    }

    /// <summary>Replaces the ticket for later logins.</summary>
    public sealed class SetTicketCommand : Change
    {
        public string Ticket { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "set_ticket");
            json.Add("ticket", Ticket);
        }
    }

    /// <summary>Joins a mode's queue. `team` is the side that he would rather be on.</summary>
    public sealed class QuickMatchCommand : Change
    {
        public string Mode { get; set; }
        public string Squad { get; set; }
        public string Team { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "quick_match");
            json.Add("mode", Mode);
            json.Add("squad", Squad);
            json.Add("team", Team);
        }
    }

    /// <summary>Opens a private room.</summary>
    public sealed class CreateRoomCommand : Change
    {
        public string Mode { get; set; }
        public string Squad { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "create_room");
            json.Add("mode", Mode);
            json.Add("squad", Squad);
        }
    }

    /// <summary>Takes a seat in a private room. If he is not `ready`, a full room waits for his `choose`.</summary>
    public sealed class JoinRoomCommand : Change
    {
        public string Code { get; set; }
        public string Squad { get; set; }
        public string Team { get; set; }
        public bool? Ready { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "join_room");
            json.Add("code", Code);
            json.Add("squad", Squad);
            json.Add("team", Team);
            json.Add("ready", Ready);
        }
    }

    /// <summary>Changes his team, squad or readiness in a private room.</summary>
    public sealed class ChooseCommand : Change
    {
        public string Team { get; set; }
        public string Squad { get; set; }
        public bool? Ready { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "choose");
            json.Add("team", Team);
            json.Add("squad", Squad);
            json.Add("ready", Ready);
        }
    }

    /// <summary>Starts a battle at once.</summary>
    public sealed class PlayComputerCommand : Change
    {
        public string Mode { get; set; }
        public string Squad { get; set; }
        public bool? Timer { get; set; }
        public string Team { get; set; }
        public Strength? Strength { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "play_computer");
            json.Add("mode", Mode);
            json.Add("squad", Squad);
            json.Add("timer", Timer);
            json.Add("team", Team);
            json.Add("strength", Strength);
        }
    }

    /// <summary>Plays his last battle again, or takes up an offer.</summary>
    public sealed class RematchCommand : Change
    {
        public string Squad { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "rematch");
            json.Add("squad", Squad);
        }
    }

    /// <summary>Lists the replays in his profile.</summary>
    public sealed class ReplaysCommand : Command<KeptReplays>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "replays");
        }
        internal override KeptReplays ReadReply(JsonValue json) => global::Wego.KeptReplays.Read(json);
    }

    /// <summary>Opens a replay: that of a `battle` in his profile, one in base64, or one at a `path`.</summary>
    public sealed class OpenReplayCommand : Change
    {
        public string Battle { get; set; }
        public string ReplayFile { get; set; }
        public string Path { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "open_replay");
            json.Add("battle", Battle);
            json.Add("replay_file", ReplayFile);
            json.Add("path", Path);
        }
    }

    /// <summary>Closes it.</summary>
    public sealed class CloseReplayCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "close_replay");
        }
    }

    /// <summary>Pins the connection's `new_key`, and reconnects.</summary>
    public sealed class TrustKeyCommand : Change
    {
        public string Key { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "trust_key");
            json.Add("key", Key);
        }
    }

    /// <summary>Starts his private room, with the computer in its free seats.</summary>
    public sealed class StartRoomCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "start_room");
        }
    }

    /// <summary>Leaves a queue or a private room.</summary>
    public sealed class CancelCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "cancel");
        }
    }

    /// <summary>Puts his character where it was left.</summary>
    public sealed class EnterWorldCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "enter_world");
        }
    }

    /// <summary>Asks for the map of the world.</summary>
    public sealed class AtlasCommand : Command<Atlas>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "atlas");
        }
        internal override Atlas ReadReply(JsonValue json) => global::Wego.Atlas.Read(json);
    }

    /// <summary>Asks for the round in which he last died.</summary>
    public sealed class FatalRoundCommand : Command<Footage>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "fatal_round");
        }
        internal override Footage ReadReply(JsonValue json) => global::Wego.Footage.Read(json);
    }

    /// <summary>Says that he has seen the report of his death.</summary>
    public sealed class DismissDeathCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "dismiss_death");
        }
    }

    /// <summary>Gives up, and stays to watch.</summary>
    public sealed class ResignCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "resign");
        }
    }

    /// <summary>Leaves the battle or the world. An ending, a match by mail or an entry is only put away.</summary>
    public sealed class LeaveCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "leave");
        }
    }

    /// <summary>Speaks to the others in his arena or location.</summary>
    public sealed class ChatCommand : Change
    {
        public string Text { get; set; }
        public bool? TeamOnly { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "chat");
            json.Add("text", Text);
            json.Add("team_only", TeamOnly);
        }
    }

    /// <summary>Lists his matches by mail, as the state has them.</summary>
    public sealed class MatchesCommand : Command<MailMatches>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "matches");
        }
        internal override MailMatches ReadReply(JsonValue json) => global::Wego.MailMatches.Read(json);
    }

    /// <summary>Switches to one of his matches by mail, or to one of his entries.</summary>
    public sealed class OpenMatchCommand : Change
    {
        public string Battle { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "open_match");
            json.Add("battle", Battle);
        }
    }

    /// <summary>Takes all who are in his private room into its mode's queue, on one team.</summary>
    public sealed class QueuePartyCommand : Change
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "queue_party");
        }
    }

    /// <summary>Asks for the event `battles`. `before` is the `began` of the last on the page before.</summary>
    public sealed class BattlesCommand : Change
    {
        public string Mode { get; set; }
        public long? Before { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "battles");
            json.Add("mode", Mode);
            json.Add("before", Before);
        }
    }

    /// <summary>Makes him a spectator of a team's view, or with none of the whole field.</summary>
    public sealed class WatchCommand : Change
    {
        public string Battle { get; set; }
        public string Team { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "watch");
            json.Add("battle", Battle);
            json.Add("team", Team);
        }
    }

    /// <summary>Gives his leave to watch his side's view, or takes it back.</summary>
    public sealed class AllowWatchingCommand : Change
    {
        public bool On { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "allow_watching");
            json.Add("on", On);
        }
    }

    /// <summary>Asks for the event `history`. `battle` is the last on the page before.</summary>
    public sealed class HistoryCommand : Change
    {
        public string Battle { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "history");
            json.Add("battle", Battle);
        }
    }

    /// <summary>Asks for the event `replay_fetched`, for a battle of his history.</summary>
    public sealed class FetchReplayCommand : Change
    {
        public string Battle { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "fetch_replay");
            json.Add("battle", Battle);
        }
    }

    /// <summary>Asks for the event `leaderboard`, without the best `skip`.</summary>
    public sealed class LeaderboardCommand : Change
    {
        public string Mode { get; set; }
        public int? Skip { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "leaderboard");
            json.Add("mode", Mode);
            json.Add("skip", Skip);
        }
    }

    /// <summary>Stops a player's chat from reaching him, unless `on` is false. They met in `battle`, by default this or his last.</summary>
    public sealed class MuteCommand : Change
    {
        public string Name { get; set; }
        public bool? On { get; set; }
        public string Battle { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "mute");
            json.Add("name", Name);
            json.Add("on", On);
            json.Add("battle", Battle);
        }
    }

    /// <summary>Tells the host of a player whom he met in `battle`, by default this or his last.</summary>
    public sealed class ReportCommand : Change
    {
        public string Name { get; set; }
        public string Reason { get; set; }
        public string Battle { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "report");
            json.Add("name", Name);
            json.Add("reason", Reason);
            json.Add("battle", Battle);
        }
    }

    /// <summary>Asks for the ground, as far as it is known.</summary>
    public sealed class MapCommand : Command<GameMap>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "map");
        }
        internal override GameMap ReadReply(JsonValue json) => global::Wego.GameMap.Read(json);
    }

    /// <summary>Asks for the ruleset and the kinds of item.</summary>
    public sealed class RulesCommand : Command<GameRules>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "rules");
        }
        internal override GameRules ReadReply(JsonValue json) => global::Wego.GameRules.Read(json);
    }

    /// <summary>Asks which cells are seen from up to 96 poses. `range` is for a class with its own sight.</summary>
    public sealed class SightCommand : Command<Sight>
    {
        public List<SoldierPose> From { get; set; }
        public bool? Each { get; set; }
        public int? Range { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "sight");
            json.Add("from", From);
            json.Add("each", Each);
            json.Add("range", Range);
        }
        internal override Sight ReadReply(JsonValue json) => global::Wego.Sight.Read(json);
    }

    /// <summary>Asks for his chances to hit each enemy, and unless `cells` is false, each cell.</summary>
    public sealed class ChancesCommand : Command<Chances>
    {
        public string Soldier { get; set; }
        public FireMode Mode { get; set; }
        public bool? Cells { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "chances");
            json.Add("soldier", Soldier);
            json.Add("mode", Mode);
            json.Add("cells", Cells);
        }
        internal override Chances ReadReply(JsonValue json) => global::Wego.Chances.Read(json);
    }

    /// <summary>Asks where a grenade can go, and what its blast would do.</summary>
    public sealed class ThrowCommand : Command<Throw>
    {
        public string Soldier { get; set; }
        public string Item { get; set; }
        public Cell? Cell { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "throw");
            json.Add("soldier", Soldier);
            json.Add("item", Item);
            json.Add("cell", Cell);
        }
        internal override Throw ReadReply(JsonValue json) => global::Wego.Throw.Read(json);
    }

    /// <summary>Asks for the plan as a film.</summary>
    public sealed class ForecastCommand : Command<OneFilm>
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("command", "forecast");
        }
        internal override OneFilm ReadReply(JsonValue json) => global::Wego.OneFilm.Read(json);
    }

    /// <summary>Asks for this battle's log.</summary>
    public sealed class LogCommand : Command<Log>
    {
        /// <summary>In a replay: whose log it is, if not the truth's.</summary>
        public string Team { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "log");
            json.Add("team", Team);
        }
        internal override Log ReadReply(JsonValue json) => global::Wego.Log.Read(json);
    }

    /// <summary>Asks for the film of a round that has been played.</summary>
    public sealed class RecallCommand : Command<OneFilm>
    {
        public int Round { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "recall");
            json.Add("round", Round);
        }
        internal override OneFilm ReadReply(JsonValue json) => global::Wego.OneFilm.Read(json);
    }

    /// <summary>Replaces the whole plan, or if any order is refused, changes nothing.</summary>
    public sealed class SetPlanCommand : Change
    {
        public List<GivenQueue> Queues { get; set; }
        public bool? Ready { get; set; }
        public bool? Careful { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "set_plan");
            json.Add("queues", Queues);
            json.Add("ready", Ready);
            json.Add("careful", Careful);
        }
    }

    /// <summary>Adds an order to each one's queue.</summary>
    public sealed class OrderCommand : Change
    {
        public List<string> Soldiers { get; set; }
        public Order Order { get; set; }
        public bool? Careful { get; set; }
        public bool? Queue { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "order");
            json.Add("soldiers", Soldiers);
            json.Add("order", Order);
            json.Add("careful", Careful);
            json.Add("queue", Queue);
        }
    }

    /// <summary>Adds a move or a waypoint. A group spreads around the cell. In round 0 it deploys them.</summary>
    public sealed class GoCommand : Change
    {
        public List<string> Soldiers { get; set; }
        public Cell Cell { get; set; }
        public Gait? Gait { get; set; }
        public bool? Long { get; set; }
        public FireMode? Engage { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "go");
            json.Add("soldiers", Soldiers);
            json.Add("cell", Cell);
            json.Add("gait", Gait);
            json.Add("long", Long);
            json.Add("engage", Engage);
        }
    }

    /// <summary>Turns them towards a cell.</summary>
    public sealed class FaceCommand : Change
    {
        public List<string> Soldiers { get; set; }
        public Cell Cell { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "face");
            json.Add("soldiers", Soldiers);
            json.Add("cell", Cell);
        }
    }

    /// <summary>Shoots, treats, loots, moves the door, takes the exit or runs there, as fits the cell.</summary>
    public sealed class InteractCommand : Change
    {
        public string Soldier { get; set; }
        public Cell Cell { get; set; }
        public FireMode? Mode { get; set; }
        public bool? Careful { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "interact");
            json.Add("soldier", Soldier);
            json.Add("cell", Cell);
            json.Add("mode", Mode);
            json.Add("careful", Careful);
        }
    }

    /// <summary>Runs next to a cell, and opens what lies there.</summary>
    public sealed class SearchCommand : Change
    {
        public string Soldier { get; set; }
        public Cell Cell { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "search");
            json.Add("soldier", Soldier);
            json.Add("cell", Cell);
        }
    }

    /// <summary>Runs to an exit, and leaves.</summary>
    public sealed class TakeExitCommand : Change
    {
        public string Soldier { get; set; }
        public Cell Cell { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "take_exit");
            json.Add("soldier", Soldier);
            json.Add("cell", Cell);
        }
    }

    /// <summary>Ends the route and the watch that they carry on with.</summary>
    public sealed class HaltCommand : Change
    {
        public List<string> Soldiers { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "halt");
            json.Add("soldiers", Soldiers);
        }
    }

    /// <summary>Takes back each one's last order.</summary>
    public sealed class UndoCommand : Change
    {
        public List<string> Soldiers { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "undo");
            json.Add("soldiers", Soldiers);
        }
    }

    /// <summary>Takes back the last command that changed their queues.</summary>
    public sealed class TakeBackCommand : Change
    {
        public List<string> Soldiers { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "take_back");
            json.Add("soldiers", Soldiers);
        }
    }

    /// <summary>Replaces the plan with the computer's.</summary>
    public sealed class SuggestCommand : Change
    {
        public bool? Careful { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "suggest");
            json.Add("careful", Careful);
        }
    }

    /// <summary>Says whether the round need wait for him.</summary>
    public sealed class ReadyCommand : Change
    {
        public bool Ready { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "ready");
            json.Add("ready", Ready);
        }
    }

    /// <summary>Asks for a round of the open replay, as a team saw it or as it really was.</summary>
    public sealed class FilmCommand : Command<Footage>
    {
        public int Round { get; set; }
        public string Team { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("command", "film");
            json.Add("round", Round);
            json.Add("team", Team);
        }
        internal override Footage ReadReply(JsonValue json) => global::Wego.Footage.Read(json);
    }

    /// <summary>He is logged in.</summary>
    public sealed class ConnectedEvent : GameEvent
    {
        public string Account { get; set; }
    }

    /// <summary>The session has ended. Unless it is `retrying`, nothing follows.</summary>
    public sealed class DisconnectedEvent : GameEvent
    {
        public string Reason { get; set; }
        public string Text { get; set; }
        /// <summary>What has happened, for people.</summary>
        public string Summary { get; set; }
        /// <summary>What he can do about it.</summary>
        public string Advice { get; set; }
        public Ban Ban { get; set; }
        /// <summary>The key that `trust_key` would pin.</summary>
        public string NewKey { get; set; }
        public string Server { get; set; }
        public bool Retrying { get; set; }
    }

    /// <summary>He is in no queue and no room.</summary>
    public sealed class IdleEvent : GameEvent
    {
    }

    /// <summary>He is in a queue or a room, or that has changed.</summary>
    public sealed class WaitingEvent : GameEvent
    {
    }

    /// <summary>He has his seat, is back in it, or has come to a location.</summary>
    public sealed class JoinedEvent : GameEvent
    {
        public string Place { get; set; }
        public bool SameSimulation { get; set; }
    }

    /// <summary>He has come to a location that is in battle, and waits to be let in.</summary>
    public sealed class JoiningEvent : GameEvent
    {
        public string Place { get; set; }
    }

    /// <summary>A location's battle has started or ended.</summary>
    public sealed class SceneEvent : GameEvent
    {
        public bool InBattle { get; set; }
    }

    /// <summary>`planning` or `playback` has begun.</summary>
    public sealed class PhaseEvent : GameEvent
    {
        public int Round { get; set; }
        public string Phase { get; set; }
    }

    /// <summary>The server holds his latest plan.</summary>
    public sealed class PlanStandsEvent : GameEvent
    {
        public int Round { get; set; }
    }

    /// <summary>Someone has become ready, or is no longer.</summary>
    public sealed class ReadinessEvent : GameEvent
    {
    }

    /// <summary>A round has been played.</summary>
    public sealed class RoundPlayedEvent : GameEvent
    {
        public int Round { get; set; }
        public Film Film { get; set; }
    }

    /// <summary>A round was played while he was away. In a match by mail there can be several, oldest first.</summary>
    public sealed class RoundMissedEvent : GameEvent
    {
        public int Round { get; set; }
        public Film Film { get; set; }
    }

    /// <summary>Time has passed in a location.</summary>
    public sealed class PassedEvent : GameEvent
    {
        public Film Film { get; set; }
    }

    /// <summary>Someone has dropped, is back or is out.</summary>
    public sealed class RollEvent : GameEvent
    {
        public string Text { get; set; }
    }

    /// <summary>The battle is over.</summary>
    public sealed class EndedEvent : GameEvent
    {
        public string Battle { get; set; }
        public string Reason { get; set; }
        public string Text { get; set; }
        public string Winner { get; set; }
        /// <summary>A battle that he missed has no seed.</summary>
        public string Seed { get; set; }
        /// <summary>Whether the seed is the one that was promised at the start.</summary>
        public bool? SeedMatches { get; set; }
        public string Place { get; set; }
        public BattleResult Result { get; set; }
        public string Cause { get; set; }
        /// <summary>How it went, for people.</summary>
        public string Summary { get; set; }
        public List<string> Winners { get; set; }
        public List<string> Players { get; set; }
        public List<SquadReport> Squads { get; set; }
        public int? Rounds { get; set; }
        /// <summary>Empty if it had no objectives.</summary>
        public List<Score> Scores { get; set; }
        public Decider DecidedBy { get; set; }
        public bool WhileAway { get; set; }
        /// <summary>Whether its replay is kept: in the profile, or with a gateway by the client.</summary>
        public bool Replay { get; set; }
        /// <summary>Whom `rematch` would ask.</summary>
        public Opponents? Rematch { get; set; }
        /// <summary>The replay's file in base64. Null if it is over 16 MB.</summary>
        public string ReplayFile { get; set; }
    }

    /// <summary>A battle ended while he was away.</summary>
    public sealed class MissedEvent : GameEvent
    {
        public string Battle { get; set; }
        public string Reason { get; set; }
        public string Text { get; set; }
        public string Winner { get; set; }
        /// <summary>A battle that he missed has no seed.</summary>
        public string Seed { get; set; }
        /// <summary>Whether the seed is the one that was promised at the start.</summary>
        public bool? SeedMatches { get; set; }
        public string Place { get; set; }
        public BattleResult Result { get; set; }
        public string Cause { get; set; }
        /// <summary>How it went, for people.</summary>
        public string Summary { get; set; }
        public List<string> Winners { get; set; }
        public List<string> Players { get; set; }
        public List<SquadReport> Squads { get; set; }
        public int? Rounds { get; set; }
        /// <summary>Empty if it had no objectives.</summary>
        public List<Score> Scores { get; set; }
        public Decider DecidedBy { get; set; }
        public bool WhileAway { get; set; }
        /// <summary>Whether its replay is kept: in the profile, or with a gateway by the client.</summary>
        public bool Replay { get; set; }
        /// <summary>Whom `rematch` would ask.</summary>
        public Opponents? Rematch { get; set; }
    }

    /// <summary>Others wait to play the last battle again.</summary>
    public sealed class RematchEvent : GameEvent
    {
        public string Battle { get; set; }
        /// <summary>Their names. With none, the offer is withdrawn.</summary>
        public List<string> By { get; set; }
    }

    /// <summary>The server has refused what was sent.</summary>
    public sealed class RefusedEvent : GameEvent
    {
        public string Reason { get; set; }
        public string Text { get; set; }
        public string Soldier { get; set; }
        public int? Order { get; set; }
        /// <summary>The command, if it asks for a list or a replay, opens a match, watches, mutes or reports.</summary>
        public string Question { get; set; }
    }

    /// <summary>A player has spoken.</summary>
    public sealed class ChatEvent : GameEvent
    {
        public string Name { get; set; }
        public string Text { get; set; }
        public bool TeamOnly { get; set; }
    }

    /// <summary>The host has spoken.</summary>
    public sealed class AnnouncementEvent : GameEvent
    {
        public string Text { get; set; }
    }

    /// <summary>The server is about to restart, or is no longer.</summary>
    public sealed class DrainingEvent : GameEvent
    {
        public bool On { get; set; }
    }

    /// <summary>The map of the world can be asked for.</summary>
    public sealed class AtlasEvent : GameEvent
    {
    }

    /// <summary>Those in his location have changed.</summary>
    public sealed class CompanyEvent : GameEvent
    {
    }

    /// <summary>There is a report of his death.</summary>
    public sealed class DiedEvent : GameEvent
    {
    }

    /// <summary>His corpses have changed.</summary>
    public sealed class CorpsesEvent : GameEvent
    {
    }

    /// <summary>His matches by mail, or his entries, have changed.</summary>
    public sealed class MatchesEvent : GameEvent
    {
    }

    /// <summary>A page of the battles that he may watch, newest first.</summary>
    public sealed class BattlesEvent : GameEvent
    {
        public List<ListedBattle> Battles { get; set; }
    }

    /// <summary>Who of his side allows spectators has changed.</summary>
    public sealed class WatchableEvent : GameEvent
    {
    }

    /// <summary>A page of his past battles, newest first.</summary>
    public sealed class HistoryEvent : GameEvent
    {
        public List<PastBattle> Results { get; set; }
    }

    /// <summary>The replay that he asked for. It is in his profile too, if he has one.</summary>
    public sealed class ReplayFetchedEvent : GameEvent
    {
        public string Battle { get; set; }
        /// <summary>In base64.</summary>
        public string ReplayFile { get; set; }
    }

    /// <summary>A page of a leaderboard, with his own rank if he has one.</summary>
    public sealed class LeaderboardEvent : GameEvent
    {
        public string Mode { get; set; }
        public List<Rank> Ranks { get; set; }
        public Rank Own { get; set; }
    }

    /// <summary>Whom he has muted has changed.</summary>
    public sealed class MutedEvent : GameEvent
    {
    }

    /// <summary>His report of this player is with the host.</summary>
    public sealed class ReportedEvent : GameEvent
    {
        public string Name { get; set; }
    }

    public abstract partial class GameEvent
    {
        internal static GameEvent Read(JsonValue json)
        {
            switch (json["event"].AsString)
            {
                case "connected": return new ConnectedEvent
                {
                    Account = json["account"].AsString,
                };
                case "disconnected": return new DisconnectedEvent
                {
                    Reason = json["reason"].AsString,
                    Text = json["text"].AsString,
                    Summary = json["summary"].AsString,
                    Advice = json["advice"].AsString,
                    Ban = global::Wego.Ban.Read(json["ban"]),
                    NewKey = json["new_key"].AsString,
                    Server = json["server"].AsString,
                    Retrying = json["retrying"].AsBool,
                };
                case "idle": return new IdleEvent
                {
                };
                case "waiting": return new WaitingEvent
                {
                };
                case "joined": return new JoinedEvent
                {
                    Place = json["place"].AsString,
                    SameSimulation = json["same_simulation"].AsBool,
                };
                case "joining": return new JoiningEvent
                {
                    Place = json["place"].AsString,
                };
                case "scene": return new SceneEvent
                {
                    InBattle = json["in_battle"].AsBool,
                };
                case "phase": return new PhaseEvent
                {
                    Round = json["round"].AsInt,
                    Phase = json["phase"].AsString,
                };
                case "plan_stands": return new PlanStandsEvent
                {
                    Round = json["round"].AsInt,
                };
                case "readiness": return new ReadinessEvent
                {
                };
                case "round_played": return new RoundPlayedEvent
                {
                    Round = json["round"].AsInt,
                    Film = global::Wego.Film.Read(json["film"]),
                };
                case "round_missed": return new RoundMissedEvent
                {
                    Round = json["round"].AsInt,
                    Film = global::Wego.Film.Read(json["film"]),
                };
                case "passed": return new PassedEvent
                {
                    Film = global::Wego.Film.Read(json["film"]),
                };
                case "roll": return new RollEvent
                {
                    Text = json["text"].AsString,
                };
                case "ended": return new EndedEvent
                {
                    Battle = json["battle"].AsString,
                    Reason = json["reason"].AsString,
                    Text = json["text"].AsString,
                    Winner = json["winner"].AsString,
                    Seed = json["seed"].AsString,
                    SeedMatches = json["seed_matches"].IsNull ? (bool?)null : json["seed_matches"].AsBool,
                    Place = json["place"].AsString,
                    Result = Words.ReadBattleResult(json["result"]),
                    Cause = json["cause"].AsString,
                    Summary = json["summary"].AsString,
                    Winners = json["winners"].AsList(item0 => item0.AsString),
                    Players = json["players"].AsList(item0 => item0.AsString),
                    Squads = json["squads"].AsList(item0 => global::Wego.SquadReport.Read(item0)),
                    Rounds = json["rounds"].IsNull ? (int?)null : json["rounds"].AsInt,
                    Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
                    DecidedBy = global::Wego.Decider.Read(json["decided_by"]),
                    WhileAway = json["while_away"].AsBool,
                    Replay = json["replay"].AsBool,
                    Rematch = json["rematch"].IsNull ? (Opponents?)null : Words.ReadOpponents(json["rematch"]),
                    ReplayFile = json["replay_file"].AsString,
                };
                case "missed": return new MissedEvent
                {
                    Battle = json["battle"].AsString,
                    Reason = json["reason"].AsString,
                    Text = json["text"].AsString,
                    Winner = json["winner"].AsString,
                    Seed = json["seed"].AsString,
                    SeedMatches = json["seed_matches"].IsNull ? (bool?)null : json["seed_matches"].AsBool,
                    Place = json["place"].AsString,
                    Result = Words.ReadBattleResult(json["result"]),
                    Cause = json["cause"].AsString,
                    Summary = json["summary"].AsString,
                    Winners = json["winners"].AsList(item0 => item0.AsString),
                    Players = json["players"].AsList(item0 => item0.AsString),
                    Squads = json["squads"].AsList(item0 => global::Wego.SquadReport.Read(item0)),
                    Rounds = json["rounds"].IsNull ? (int?)null : json["rounds"].AsInt,
                    Scores = json["scores"].AsList(item0 => global::Wego.Score.Read(item0)),
                    DecidedBy = global::Wego.Decider.Read(json["decided_by"]),
                    WhileAway = json["while_away"].AsBool,
                    Replay = json["replay"].AsBool,
                    Rematch = json["rematch"].IsNull ? (Opponents?)null : Words.ReadOpponents(json["rematch"]),
                };
                case "rematch": return new RematchEvent
                {
                    Battle = json["battle"].AsString,
                    By = json["by"].AsList(item0 => item0.AsString),
                };
                case "refused": return new RefusedEvent
                {
                    Reason = json["reason"].AsString,
                    Text = json["text"].AsString,
                    Soldier = json["soldier"].AsString,
                    Order = json["order"].IsNull ? (int?)null : json["order"].AsInt,
                    Question = json["question"].AsString,
                };
                case "chat": return new ChatEvent
                {
                    Name = json["name"].AsString,
                    Text = json["text"].AsString,
                    TeamOnly = json["team_only"].AsBool,
                };
                case "announcement": return new AnnouncementEvent
                {
                    Text = json["text"].AsString,
                };
                case "draining": return new DrainingEvent
                {
                    On = json["on"].AsBool,
                };
                case "atlas": return new AtlasEvent
                {
                };
                case "company": return new CompanyEvent
                {
                };
                case "died": return new DiedEvent
                {
                };
                case "corpses": return new CorpsesEvent
                {
                };
                case "matches": return new MatchesEvent
                {
                };
                case "battles": return new BattlesEvent
                {
                    Battles = json["battles"].AsList(item0 => global::Wego.ListedBattle.Read(item0)),
                };
                case "watchable": return new WatchableEvent
                {
                };
                case "history": return new HistoryEvent
                {
                    Results = json["results"].AsList(item0 => global::Wego.PastBattle.Read(item0)),
                };
                case "replay_fetched": return new ReplayFetchedEvent
                {
                    Battle = json["battle"].AsString,
                    ReplayFile = json["replay_file"].AsString,
                };
                case "leaderboard": return new LeaderboardEvent
                {
                    Mode = json["mode"].AsString,
                    Ranks = json["ranks"].AsList(item0 => global::Wego.Rank.Read(item0)),
                    Own = global::Wego.Rank.Read(json["own"]),
                };
                case "muted": return new MutedEvent
                {
                };
                case "reported": return new ReportedEvent
                {
                    Name = json["name"].AsString,
                };
                default: return new UnknownEvent { Json = json };
            }
        }
    }

    /// <summary>Goes to a cell.</summary>
    public sealed class MoveOrder : Order
    {
        /// <summary>How fast.</summary>
        public Gait? Gait { get; set; }
        /// <summary>Whether the route carries on in later rounds.</summary>
        public bool? Long { get; set; }
        /// <summary>Its rank among one player's moves. When two meet, the higher gives way.</summary>
        public int? Given { get; set; }
        /// <summary>The cells to go through. The last is the goal.</summary>
        public List<Cell> Waypoints { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "move");
            json.Add("gait", Gait);
            json.Add("long", Long);
            json.Add("given", Given);
            json.Add("waypoints", Waypoints);
        }
    }

    /// <summary>Turns on the spot.</summary>
    public sealed class TurnOrder : Order
    {
        /// <summary>Where he is to look.</summary>
        public Facing Facing { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "turn");
            json.Add("facing", Facing);
        }
    }

    /// <summary>Stands up, crouches or lies down.</summary>
    public sealed class PoseOrder : Order
    {
        /// <summary>The posture to take.</summary>
        public Posture Posture { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "pose");
            json.Add("posture", Posture);
        }
    }

    /// <summary>Fires at a soldier.</summary>
    public sealed class ShootOrder : Order
    {
        /// <summary>An enemy in sight.</summary>
        public string Target { get; set; }
        /// <summary>One that the weapon has.</summary>
        public FireMode? Mode { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "shoot");
            json.Add("target", Target);
            json.Add("mode", Mode);
        }
    }

    /// <summary>Fires at a cell, and whoever is then on it.</summary>
    public sealed class ShootCellOrder : Order
    {
        /// <summary>Where to aim.</summary>
        public Cell Cell { get; set; }
        /// <summary>One that the weapon has.</summary>
        public FireMode? Mode { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "shoot_cell");
            json.Add("cell", Cell);
            json.Add("mode", Mode);
        }
    }

    /// <summary>Overwatch: fires at an enemy who comes into view. It is a last order.</summary>
    public sealed class WatchOrder : Order
    {
        /// <summary>Whether the watch is taken up again in later rounds.</summary>
        public bool? Standing { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "watch");
            json.Add("standing", Standing);
        }
    }

    /// <summary>Does nothing for a while.</summary>
    public sealed class WaitOrder : Order
    {
        /// <summary>How long.</summary>
        public int Time { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "wait");
            json.Add("time", Time);
        }
    }

    /// <summary>Fills the magazine from the ammunition that he carries.</summary>
    public sealed class ReloadOrder : Order
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("order", "reload");
        }
    }

    /// <summary>Takes the other weapon in hand.</summary>
    public sealed class SwitchOrder : Order
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("order", "switch");
        }
    }

    /// <summary>Throws a grenade.</summary>
    public sealed class ThrowOrder : Order
    {
        /// <summary>The grenade.</summary>
        public string Item { get; set; }
        /// <summary>Where it is to land.</summary>
        public Cell Cell { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "throw");
            json.Add("item", Item);
            json.Add("cell", Cell);
        }
    }

    /// <summary>Heals himself.</summary>
    public sealed class MedicateOrder : Order
    {
        /// <summary>The medicine, which is used up.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "medicate");
            json.Add("item", Item);
        }
    }

    /// <summary>Moves one of his items.</summary>
    public sealed class StowOrder : Order
    {
        /// <summary>The item.</summary>
        public string Item { get; set; }
        /// <summary>Where to. What was there goes to his inventory.</summary>
        public Slot Slot { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "stow");
            json.Add("item", Item);
            json.Add("slot", Slot);
        }
    }

    /// <summary>Takes from a corpse or an open container.</summary>
    public sealed class LootOrder : Order
    {
        /// <summary>A pile within his reach.</summary>
        public string Pile { get; set; }
        /// <summary>`None` takes all of them, one by one.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "loot");
            json.Add("pile", Pile);
            json.Add("item", Item);
        }
    }

    /// <summary>Takes the exit that he stands on: in battle, at the end of the round. It is a last order.</summary>
    public sealed class ExitOrder : Order
    {
        internal override void Write(JsonWriter json)
        {
            json.Add("order", "exit");
        }
    }

    /// <summary>Lays one of his items on the ground where he stands.</summary>
    public sealed class DropOrder : Order
    {
        /// <summary>Any that is not bound.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "drop");
            json.Add("item", Item);
        }
    }

    /// <summary>As `Loot`, but he tops up his own boxes with the ammunition that he takes.</summary>
    public sealed class TakeOrder : Order
    {
        /// <summary>A pile within his reach.</summary>
        public string Pile { get; set; }
        /// <summary>`None` takes all of them, one by one.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "take");
            json.Add("pile", Pile);
            json.Add("item", Item);
        }
    }

    /// <summary>As `Medicate`, but it is skipped if he is at full health when it comes up.</summary>
    public sealed class HealOrder : Order
    {
        /// <summary>The medicine.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "heal");
            json.Add("item", Item);
        }
    }

    /// <summary>Tops up his other boxes of a kind of ammunition from this one.</summary>
    public sealed class MergeOrder : Order
    {
        /// <summary>The box, which is used up if that empties it.</summary>
        public string Item { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "merge");
            json.Add("item", Item);
        }
    }

    /// <summary>Opens or closes a door next to him. A move opens the doors on its way by itself.</summary>
    public sealed class DoorOrder : Order
    {
        /// <summary>The door's cell.</summary>
        public Cell Cell { get; set; }
        /// <summary>If false, he closes it.</summary>
        public bool? Open { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "door");
            json.Add("cell", Cell);
            json.Add("open", Open);
        }
    }

    /// <summary>Heals a comrade next to him. It is skipped if that one is at full health.</summary>
    public sealed class TreatOrder : Order
    {
        /// <summary>The medicine, which is used up.</summary>
        public string Item { get; set; }
        /// <summary>The comrade.</summary>
        public string Target { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "treat");
            json.Add("item", Item);
            json.Add("target", Target);
        }
    }

    /// <summary>On his later moves of this round, he stops to fire at any enemy whom he sees.</summary>
    public sealed class EngageOrder : Order
    {
        /// <summary>One that the weapon has.</summary>
        public FireMode? Mode { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "engage");
            json.Add("mode", Mode);
        }
    }

    /// <summary>As `Watch`, for this round only and in a mode of the player's choice.</summary>
    public sealed class WatchInOrder : Order
    {
        /// <summary>One that the weapon has.</summary>
        public FireMode? Mode { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "watch_in");
            json.Add("mode", Mode);
        }
    }

    /// <summary>Says where he starts. It is the only order of round 0, and has no place in any other.</summary>
    public sealed class DeployOrder : Order
    {
        /// <summary>One of the view's `deployment`.</summary>
        public Cell Cell { get; set; }
        /// <summary>Where he is to look.</summary>
        public Facing Facing { get; set; }
        /// <summary>How low he is to keep.</summary>
        public Posture Posture { get; set; }

        internal override void Write(JsonWriter json)
        {
            json.Add("order", "deploy");
            json.Add("cell", Cell);
            json.Add("facing", Facing);
            json.Add("posture", Posture);
        }
    }

    public abstract partial class Order
    {
        internal static Order Read(JsonValue json)
        {
            switch (json["order"].AsString)
            {
                case "move": return new MoveOrder
                {
                    Gait = json["gait"].IsNull ? (Gait?)null : Words.ReadGait(json["gait"]),
                    Long = json["long"].IsNull ? (bool?)null : json["long"].AsBool,
                    Given = json["given"].IsNull ? (int?)null : json["given"].AsInt,
                    Waypoints = json["waypoints"].AsList(item0 => global::Wego.Cell.Read(item0)),
                };
                case "turn": return new TurnOrder
                {
                    Facing = Words.ReadFacing(json["facing"]),
                };
                case "pose": return new PoseOrder
                {
                    Posture = Words.ReadPosture(json["posture"]),
                };
                case "shoot": return new ShootOrder
                {
                    Target = json["target"].AsString,
                    Mode = json["mode"].IsNull ? (FireMode?)null : Words.ReadFireMode(json["mode"]),
                };
                case "shoot_cell": return new ShootCellOrder
                {
                    Cell = global::Wego.Cell.Read(json["cell"]),
                    Mode = json["mode"].IsNull ? (FireMode?)null : Words.ReadFireMode(json["mode"]),
                };
                case "watch": return new WatchOrder
                {
                    Standing = json["standing"].IsNull ? (bool?)null : json["standing"].AsBool,
                };
                case "wait": return new WaitOrder
                {
                    Time = json["time"].AsInt,
                };
                case "reload": return new ReloadOrder
                {
                };
                case "switch": return new SwitchOrder
                {
                };
                case "throw": return new ThrowOrder
                {
                    Item = json["item"].AsString,
                    Cell = global::Wego.Cell.Read(json["cell"]),
                };
                case "medicate": return new MedicateOrder
                {
                    Item = json["item"].AsString,
                };
                case "stow": return new StowOrder
                {
                    Item = json["item"].AsString,
                    Slot = global::Wego.Slot.Read(json["slot"]),
                };
                case "loot": return new LootOrder
                {
                    Pile = json["pile"].AsString,
                    Item = json["item"].AsString,
                };
                case "exit": return new ExitOrder
                {
                };
                case "drop": return new DropOrder
                {
                    Item = json["item"].AsString,
                };
                case "take": return new TakeOrder
                {
                    Pile = json["pile"].AsString,
                    Item = json["item"].AsString,
                };
                case "heal": return new HealOrder
                {
                    Item = json["item"].AsString,
                };
                case "merge": return new MergeOrder
                {
                    Item = json["item"].AsString,
                };
                case "door": return new DoorOrder
                {
                    Cell = global::Wego.Cell.Read(json["cell"]),
                    Open = json["open"].IsNull ? (bool?)null : json["open"].AsBool,
                };
                case "treat": return new TreatOrder
                {
                    Item = json["item"].AsString,
                    Target = json["target"].AsString,
                };
                case "engage": return new EngageOrder
                {
                    Mode = json["mode"].IsNull ? (FireMode?)null : Words.ReadFireMode(json["mode"]),
                };
                case "watch_in": return new WatchInOrder
                {
                    Mode = json["mode"].IsNull ? (FireMode?)null : Words.ReadFireMode(json["mode"]),
                };
                case "deploy": return new DeployOrder
                {
                    Cell = global::Wego.Cell.Read(json["cell"]),
                    Facing = Words.ReadFacing(json["facing"]),
                    Posture = Words.ReadPosture(json["posture"]),
                };
                default: return new UnknownOrder { Json = json };
            }
        }
    }
}
