//! Finds where two JSON texts differ, in one walk over both. They must have no white space between
//! their tokens. Parsing them instead took a quarter of a gateway's CPU.

use std::fmt::Write;

/// A shorter value is replaced whole, since the paths into it would take more.
const SHORT_BYTES: usize = 80;
/// What an operation takes beside its path and value.
const OPERATION_BYTES: usize = 36;

/// The old text and the new, each from some point on.
type Pair<'a> = (&'a str, &'a str);

/// Each is a JSON Pointer that starts with `path`, and the new value there. With `is_thrifty`, a
/// value is replaced whole if that takes fewer bytes than its differences.
pub(super) fn differences<'a>(
    path: &str,
    both: Pair<'a>,
    is_thrifty: bool,
) -> Vec<(String, &'a str)> {
    let mut walk = Walk { path: path.to_owned(), is_thrifty, found: Vec::new() };
    if both.0 != both.1 {
        walk.value(both);
    }
    walk.found
}

struct Walk<'a> {
    path: String,
    is_thrifty: bool,
    found: Vec<(String, &'a str)>,
}

impl<'a> Walk<'a> {
    /// Compares the values that both start with, and returns what follows those.
    fn value(&mut self, (old, new): Pair<'a>) -> Pair<'a> {
        let first = self.found.len();
        let inside = self.members((old, new));
        let after = |text: &'a str| &text[length(text.bytes()).unwrap_or(text.len())..];
        let rest = inside.unwrap_or_else(|| (after(old), after(new)));
        let (old, new) = (&old[..old.len() - rest.0.len()], &new[..new.len() - rest.1.len()]);
        let sizes = self.found[first..]
            .iter()
            .map(|(path, value)| path.len() + value.len() + OPERATION_BYTES);
        let is_dearer = self.is_thrifty && sizes.sum::<usize>() > new.len();
        if inside.is_none() || new.len() <= SHORT_BYTES || is_dearer {
            self.found.truncate(first);
            self.found.extend((old != new).then(|| (self.path.clone(), new)));
        }
        rest
    }

    /// The same for two objects with the same keys, or two arrays of one length. Otherwise `None`.
    fn members(&mut self, (mut old, mut new): Pair<'a>) -> Option<Pair<'a>> {
        let opening = *old.as_bytes().first().filter(|it| b"[{".contains(it))?;
        let (mut before, outer) = (opening, self.path.len());
        for index in 0.. {
            (old, new) = (&old[1..], new.strip_prefix(char::from(before))?);
            if b"]}".contains(&before) {
                break;
            } else if [old, new].iter().any(|text| text.starts_with([']', '}'])) {
                return None;
            }
            let mut key = None;
            if opening == b'{' {
                let with_colon = &old[..=length(old.bytes())?];
                (old, new) = (&old[with_colon.len()..], new.strip_prefix(with_colon)?);
                key = Some(&with_colon[1..with_colon.len() - 2]);
            }
            let alike = old.bytes().zip(new.bytes()).map_while(|(a, b)| (a == b).then_some(a));
            (old, new) = match (length(alike), key) {
                (Some(same), _) => (&old[same..], &new[same..]),
                (None, Some(key)) if key.contains(['\\', '~', '/']) => return None,
                (None, Some(key)) => self.step(outer, key, (old, new)),
                (None, None) => self.step(outer, index, (old, new)),
            };
            before = *old.as_bytes().first()?;
        }
        Some((old, new))
    }

    fn step(&mut self, outer: usize, name: impl std::fmt::Display, both: Pair<'a>) -> Pair<'a> {
        write!(self.path, "/{name}").expect("writing to memory cannot fail");
        let rest = self.value(both);
        self.path.truncate(outer);
        rest
    }
}

/// That of the value which the bytes start with. `None` unless they show where it ends.
fn length(bytes: impl Iterator<Item = u8>) -> Option<usize> {
    let (mut bytes, mut depth) = (bytes.enumerate(), 0_usize);
    loop {
        let (mut at, byte) = bytes.next()?;
        match byte {
            b',' | b']' | b'}' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' => loop {
                match bytes.next()? {
                    (_, b'\\') => drop(bytes.next()),
                    (end, b'"') => break at = end,
                    _ => {}
                }
            },
            _ => continue,
        }
        if depth == 0 {
            return Some(at + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use wego_protocol::net::Entropy;

    use super::*;

    const WORDS: [&str; 8] =
        ["a", "ab", "", "é", "\"},[", "\\", "a/b~", "a long one, to make up the size"];

    /// `shape` decides it, apart from where `noise` has its rare say.
    fn any(shape: &mut Entropy, noise: &mut Entropy, depth: u32) -> Value {
        let (mut own, is_noisy) = (shape.fork(), noise.below(12) == 0);
        if is_noisy {
            own = noise.fork();
        }
        let (kind, size) = (own.below(if depth == 0 { 3 } else { 9 }), own.below(6) as usize);
        let mut inner = || any(&mut own, noise, depth - 1);
        match kind {
            0 => json!([1, 12, 123, -1, 0, 10][size]),
            1 => json!(WORDS[size + 2]),
            2 => json!((size > 1).then_some(size > 3)),
            3..6 => (0..size).map(|_| inner()).collect(),
            _ => WORDS[kind as usize - 6..][..size].iter().map(|key| (*key, inner())).collect(),
        }
    }

    #[test]
    fn the_differences_turn_the_old_into_the_new_and_each_changes_something() {
        let mut deep = 0;
        for seed in 0..3000 {
            let version = |noise| any(&mut Entropy::seeded(seed), &mut Entropy::seeded(noise), 4);
            let (mut old, new) = (version(seed + 10_000), version(seed + 20_000));
            let texts = (old.to_string(), new.to_string());
            for (path, text) in differences("", (&texts.0, &texts.1), seed % 2 == 0) {
                let (place, value) =
                    (old.pointer_mut(&path).unwrap(), text.parse::<Value>().unwrap());
                assert_ne!(std::mem::replace(place, value.clone()), value, "{seed}");
                deep += u32::from(path.matches('/').count() > 2);
            }
            assert_eq!(old, new, "{seed}");
        }
        assert!(deep > 100, "{deep}");
    }
}
