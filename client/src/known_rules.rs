//! The rules of a player's last briefing, which the next may leave out.

use std::cell::RefCell;
use std::sync::Arc;

use wego_protocol::Briefing;
use wego_sim::Rules;

struct Parsed {
    json: String,
    rules: Arc<Rules>,
}

thread_local! {
    /// The players that one thread drives mostly have the same rules, so they share them.
    static LATEST: RefCell<Option<Arc<Parsed>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub(crate) struct KnownRules(Option<Arc<Parsed>>);

impl KnownRules {
    /// Puts back what was left out. `None` if this version cannot play by the rules.
    pub(crate) fn complete(&mut self, briefing: &mut Briefing) -> Option<Arc<Rules>> {
        if briefing.rules.is_empty() {
            briefing.rules.clone_from(&self.0.as_ref()?.json);
        } else {
            self.0 = LATEST.with_borrow_mut(|latest| {
                if latest.as_ref().is_none_or(|parsed| parsed.json != briefing.rules) {
                    let rules = Arc::new(serde_json::from_str(&briefing.rules).ok()?);
                    *latest = Some(Arc::new(Parsed { json: briefing.rules.clone(), rules }));
                }
                latest.clone()
            });
        }
        Some(self.0.as_ref()?.rules.clone())
    }
}
