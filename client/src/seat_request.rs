//! A request for a seat, which is kept until it leads to one. If losing the connection would lose that
//! seat too, another is kept that asks for it again.

use wego_protocol::ladder::PartyTag;
use wego_protocol::watching::Vantage;
use wego_protocol::{BattleId, ClientExtras, ClientMessage, Reason, Strength, Team};

use crate::{Battle, Request};

pub(crate) struct SeatRequest {
    message: ClientMessage,
    extras: ClientExtras,
    /// The room that it asks for stands in for `PlayComputer`, and is to be started at once.
    starts_alone: bool,
    /// He has the place that it asks for.
    is_granted: bool,
}

impl SeatRequest {
    /// `key` is random. It fails if the server would refuse it for its size, and gives any other kind
    /// of request back.
    pub(crate) fn new(request: Request, key: u64) -> Result<Result<Self, Reason>, Request> {
        let mut extras = ClientExtras::default();
        (extras.quick_key, extras.room_key, extras.solo_key) = (key, key, key);
        let mut against_computer =
            |mode, squad, timer, team: Option<Team>, strength: Option<Strength>| {
                (extras.team_played, extras.strength) = (team, strength);
                ClientMessage::PlayComputer { mode, squad, timer }
            };
        let message = match request {
            Request::QuickMatch { mode, squad } => ClientMessage::QuickMatch { mode, squad },
            Request::QuickMatchAs { mode, squad, team } => {
                extras.team_wanted = Some(team);
                ClientMessage::QuickMatch { mode, squad }
            }
            Request::CreateRoom { mode, squad } => ClientMessage::CreateRoom { mode, squad },
            Request::JoinRoom { code, squad, team } => {
                ClientMessage::JoinRoom { code, squad, team }
            }
            Request::VisitRoom { code, squad, team } => {
                extras.choosing = true;
                ClientMessage::JoinRoom { code, squad, team }
            }
            Request::PlayComputer { mode, squad, timer } => {
                against_computer(mode, squad, timer, None, None)
            }
            Request::PlayComputerAs { mode, squad, timer, team, strength } => {
                against_computer(mode, squad, timer, team, strength)
            }
            Request::Rematch { battle, squad } => ClientMessage::Rematch { battle, squad },
            Request::EnterWorld => ClientMessage::EnterWorld,
            Request::OpenMatch(battle) => ClientMessage::OpenMatch { battle, round: None },
            Request::Watch { battle, team } => ClientMessage::Watch { battle, team },
            other => return Err(other),
        };
        let request = Self { extras, ..Self::plain(message) };
        Ok(ClientMessage::decode(&request.encode()).map(|_| request).map_err(Reason::from))
    }

    pub(crate) fn plain(message: ClientMessage) -> Self {
        Self { message, extras: ClientExtras::default(), starts_alone: false, is_granted: false }
    }

    /// For the match by mail or the entry that he has before him.
    pub(crate) fn reopening(battle: BattleId, round: Option<u32>) -> Self {
        Self { is_granted: true, ..Self::plain(ClientMessage::OpenMatch { battle, round }) }
    }

    /// `None` where the server keeps his seat, and gives it back unasked.
    pub(crate) fn to_come_back(battle: &Battle) -> Option<Self> {
        let id = battle.briefing().battle;
        let watching = |team| Self {
            is_granted: true,
            ..Self::plain(ClientMessage::Watch { battle: id, team })
        };
        match battle.vantage() {
            Some(Vantage::Side(team)) => Some(watching(Some(team))),
            Some(Vantage::Field(_)) => Some(watching(None)),
            None if battle.is_by_mail() => Some(Self::reopening(id, Some(battle.round()))),
            // Losing the connection logs a traveller out.
            None => battle.briefing().location.then(|| Self::plain(ClientMessage::EnterWorld)),
        }
    }

    /// For one whom a friend has taken into a queue.
    pub(crate) fn with_party(mode: String, squad: String, party: PartyTag) -> Self {
        let mut request = Self::plain(ClientMessage::QuickMatch { mode, squad });
        (request.extras.party, request.is_granted) = (Some(party), true);
        request
    }

    pub(crate) fn is_granted(&self) -> bool {
        self.is_granted
    }

    /// The match by mail, the entry or the watched battle that it names.
    pub(crate) fn visited(&self) -> Option<BattleId> {
        match self.message {
            ClientMessage::OpenMatch { battle, .. } | ClientMessage::Watch { battle, .. } => {
                Some(battle)
            }
            _ => None,
        }
    }

    /// Whether its answer can be what he has before him. A code can name that entry, and the id of an
    /// entry opens the match that `is_shown` already.
    pub(crate) fn may_lead_to(&self, visit: BattleId, is_shown: bool) -> bool {
        match self.message {
            ClientMessage::JoinRoom { .. } => true,
            ClientMessage::OpenMatch { .. } if is_shown => true,
            _ => self.visited() == Some(visit),
        }
    }

    pub(crate) fn kind(&self) -> u8 {
        self.message.kind()
    }

    pub(crate) fn is_for_the_world(&self) -> bool {
        self.message == ClientMessage::EnterWorld
    }

    pub(crate) fn starts_alone(&self) -> bool {
        self.starts_alone
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        self.message.encode_with(&self.extras)
    }

    /// What comes nearest to it on a server that does not know its kind.
    pub(crate) fn for_an_older_server(self) -> Option<Self> {
        let ClientMessage::PlayComputer { mode, squad, .. } = self.message else { return None };
        Some(Self { starts_alone: true, ..Self::plain(ClientMessage::CreateRoom { mode, squad }) })
    }
}
