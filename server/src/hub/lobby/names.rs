//! Keeps apart the names of the players on one server, and so of those who can meet.

use std::collections::HashMap;
use std::sync::Arc;

use wego_content::hash::sha256;
use wego_protocol::limits::{MAX_NAME_CHARS, is_invisible};

/// What computer squads are called.
pub(super) const COMPUTER: &str = "Computer";

#[derive(Default)]
pub(in crate::hub) struct Names {
    /// By how a name looks.
    owners: HashMap<String, Arc<str>>,
    /// Each account's looks, oldest first.
    looks: HashMap<Arc<str>, Vec<String>>,
}

/// The same for names that a reader would take for each other, such as Ann, ANN and Аnn in Cyrillic.
fn look_of(name: &str) -> String {
    let visible: String =
        name.chars().filter(|c| !is_invisible(*c) && !c.is_whitespace()).collect();
    // Twice, since letters are confused with others in one case and not in the other.
    let fold = |text: &str| unicode_security::skeleton(text).collect::<String>().to_lowercase();
    fold(&fold(&visible).replace('i', "l"))
}

impl Names {
    /// Returns the name that others see: his own, or if that is taken, with a number that follows
    /// from his account. He keeps his first name too, which his room may still show.
    pub(in crate::hub) fn take(&mut self, account: &Arc<str>, wish: &str) -> String {
        let digest = sha256(account.as_bytes());
        let first = u32::from_be_bytes([0, digest[0], digest[1], digest[2]]) % 9000 + 1000;
        let numbered = (first..).map(|number| {
            let tag = format!("#{number}");
            wish.chars().take(MAX_NAME_CHARS - tag.len()).chain(tag.chars()).collect()
        });
        let is_free = |(_, look): &(String, String)| {
            self.owners.get(look).is_none_or(|owner| owner == account) && *look != look_of(COMPUTER)
        };
        let names = std::iter::once(wish.to_owned()).chain(numbered);
        let mut names = names.map(|name| (look_of(&name), name)).map(|(look, name)| (name, look));
        let (name, look) = names.find(is_free).expect("there are more numbers than players");
        let his = self.looks.entry(account.clone()).or_default();
        if !his.contains(&look) {
            his.drain(his.len().min(1)..).for_each(|later| drop(self.owners.remove(&later)));
            his.push(look.clone());
            self.owners.insert(look, account.clone());
        }
        name
    }

    pub(super) fn owner_of(&self, name: &str) -> Option<&Arc<str>> {
        self.owners.get(&look_of(name))
    }

    pub(super) fn release(&mut self, account: &str) {
        for look in self.looks.remove(account).unwrap_or_default() {
            self.owners.remove(&look);
        }
    }
}
