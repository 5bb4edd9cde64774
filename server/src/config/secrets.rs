//! Secrets among the settings. None of these types has `Debug`, so that no log can show them.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use wego_formats::{Document, Problems, Source};

use super::Files;

const MIN_TOKEN_BYTES: usize = 32;

#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Admin {
    pub(crate) listen: SocketAddr,
    /// Once loaded, also the one from `token_file`. Empty turns the API off.
    pub(crate) token: String,
    token_file: PathBuf,
}

impl Admin {
    pub(super) fn load(&mut self, files: &Files, document: &Document, problems: &mut Problems) {
        let from_file = self.token_file != Path::new("");
        let key = if from_file { "admin.token_file" } else { "admin.token" };
        let token = match (from_file, self.token.trim()) {
            (false, "") => return self.token.clear(),
            (false, token) => Ok(token.to_owned()),
            (true, "") => Source::read(&files.resolve(&self.token_file))
                .map(|source| source.text.trim().to_owned())
                .map_err(|problem| problem.to_string()),
            (true, _) => Err("give either a token or a token_file".into()),
        };
        match token {
            Ok(token)
                if token.len() >= MIN_TOKEN_BYTES
                    && token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                self.token = token
            }
            // As when Compose mounts an empty secret.
            Ok(token) if token.is_empty() => self.token.clear(),
            Ok(_) => problems.add(document.problem(
                key,
                format_args!(
                    "a token is {MIN_TOKEN_BYTES} or more ASCII characters, with no space"
                ),
            )),
            Err(message) => problems.add(document.problem(key, message)),
        }
    }
}
