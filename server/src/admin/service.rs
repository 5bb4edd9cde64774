//! The routes about the server as a whole.

use serde::Deserialize;
use serde_json::json;
use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};

use super::call::{Answer, Call, Failure, ok, retry_key};
use crate::metrics::{COMMIT_ID, VERSION};

impl Call {
    pub(super) async fn status(&self) -> Answer {
        let (draining, sessions, arenas, config) = self
            .hub(|hub, _| (hub.is_draining(), hub.sessions(), hub.arenas(), hub.config().clone()))
            .await?;
        ok(json!({
            "version": VERSION, "commit": COMMIT_ID, "config_hash": config.hash(),
            "draining": draining, "sessions": sessions, "arenas": arenas,
        }))
    }

    pub(super) async fn drain(&self, on: bool) -> Answer {
        self.hub(move |hub, _| hub.set_draining(on)).await?;
        self.status().await
    }

    pub(super) async fn rooms(&self) -> Answer {
        let (after, limit) = self.page()?;
        let rooms = self.hub(move |hub, _| hub.rooms(&after, limit as usize)).await?;
        self.merged("rooms", "id", json!(rooms), limit).await
    }

    pub(super) async fn players(&self) -> Answer {
        let (after, limit) = self.page()?;
        let players = self.hub(move |hub, _| hub.players(&after, limit as usize)).await?;
        self.merged("players", "account", json!(players), limit).await
    }

    pub(super) async fn announce(&self, key: &str) -> Answer {
        #[derive(Deserialize)]
        struct Announcement {
            text: String,
        }
        let (key, Announcement { text }) = (retry_key(key)?, self.json()?);
        if !is_plain_text(&text, MAX_CHAT_CHARS) {
            return Err(Failure::invalid(format_args!(
                "text: expected 1 to {MAX_CHAT_CHARS} plain characters"
            )));
        }
        let sent = self.hub(|hub, _| hub.announce(key, text)).await?;
        self.everywhere_else().await?;
        ok(json!({ "sent": sent }))
    }
}
