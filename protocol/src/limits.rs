//! Sizes that both ends rely on.

/// Soldiers that one player commands.
pub const MAX_SQUAD: usize = 12;
/// Orders in one soldier's queue.
pub const MAX_ORDERS: usize = 64;
/// Waypoints in one soldier's queue, over all of his moves.
pub const MAX_WAYPOINTS: usize = 128;
/// Cells along one side of a map.
pub const MAX_MAP_SIDE: u16 = 1024;
/// Characters in the name of a player, soldier, mode or squad.
pub const MAX_NAME_CHARS: usize = 32;
/// Characters in a line of chat.
pub const MAX_CHAT_CHARS: usize = 280;
/// Bytes in one message from a server.
pub const MAX_SERVER_MESSAGE: usize = 4 << 20;
/// Bytes in one message from a client.
pub const MAX_CLIENT_MESSAGE: usize = 64 << 10;

/// Whether `text` is fit to show to others: not blank, at most `max_chars` long, and free of
/// characters that steer a terminal or reorder the text around them.
pub fn is_plain_text(text: &str, max_chars: usize) -> bool {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !text.trim().is_empty() && text.chars().count() <= max_chars && !text.chars().any(steers)
}
