//! wego's default configuration, as its programs have it built in.

macro_rules! files {
    ($($name:literal,)*) => { &[$(($name, include_bytes!($name))),*] };
}

/// Each file's path and content. They are listed by name, so that a key which a host keeps in
/// this folder never enters a program.
pub const FILES: &[(&str, &[u8])] = files![
    "classes.toml",
    "items.toml",
    "maps/bank.toml",
    "maps/bank.txt",
    "maps/compound.toml",
    "maps/compound.txt",
    "maps/crossing.toml",
    "maps/crossing.txt",
    "maps/depot.toml",
    "maps/depot.txt",
    "maps/forest.txt",
    "maps/harbor.txt",
    "maps/hillfort.txt",
    "maps/marsh.txt",
    "maps/meadow.txt",
    "maps/old-town.toml",
    "maps/old-town.txt",
    "maps/quarry.txt",
    "maps/ruins.txt",
    "maps/yard.toml",
    "maps/yard.txt",
    "modes.toml",
    "npcs.toml",
    "rulesets/action-points.toml",
    "rulesets/close-quarters.toml",
    "rulesets/timeline.toml",
    "server.toml",
    "squads.toml",
    "swarms/bad-network.toml",
    "swarms/ladder.toml",
    "swarms/smoke.toml",
    "swarms/soak.toml",
    "swarms/spike.toml",
    "swarms/standard.toml",
    "swarms/world.toml",
    "world.toml",
];
