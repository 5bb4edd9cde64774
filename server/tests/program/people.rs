//! A player on the SDK, for tests that wait for what he is told.

use wego_client::protocol::{Farewell, Reason};
use wego_client::{Client, Notice, Options, Request};

use crate::running::{Server, wait_for};

pub(crate) struct Person {
    pub(crate) client: Client,
    pub(crate) account: String,
    options: Options,
}

impl Person {
    /// The same name is the same guest.
    pub(crate) fn new(server: &Server, name: &str) -> Self {
        let mut options = Options::new(server.udp, name);
        options.profile = Some(server.folder.path().join(name));
        Self::with(options)
    }

    pub(crate) fn with(options: Options) -> Self {
        let mut person = Self {
            client: Client::connect(options.clone()).unwrap(),
            account: String::new(),
            options,
        };
        person.account = person.hears(|notice| {
            if let Notice::Connected { account, .. } = notice { Some(account) } else { None }
        });
        person
    }

    /// Starts his client anew.
    pub(crate) fn restart(&mut self) {
        self.client = Client::connect(self.options.clone()).unwrap();
    }

    pub(crate) fn ask(&self, request: Request) {
        wait_for("a request to go", || self.client.send(request.clone()).ok());
    }

    #[track_caller]
    pub(crate) fn hears<T>(&self, mut pick: impl FnMut(Notice) -> Option<T>) -> T {
        let waiting = format!("a notice at {}", std::panic::Location::caller());
        wait_for(&waiting, || std::iter::from_fn(|| self.client.poll()).find_map(&mut pick))
    }

    #[track_caller]
    pub(crate) fn joins(&self) -> wego_client::Battle {
        self.hears(|notice| {
            matches!(notice, Notice::Joined { .. }).then(|| self.client.battle()).flatten()
        })
    }

    #[track_caller]
    pub(crate) fn farewell(&self) -> Farewell {
        self.hears(|notice| {
            if let Notice::Disconnected { reason, .. } = notice { Some(reason) } else { None }
        })
    }

    #[track_caller]
    pub(crate) fn refusal(&self) -> Reason {
        self.hears(|notice| {
            if let Notice::Refused { refusal, .. } = notice { Some(refusal.reason) } else { None }
        })
    }
}
