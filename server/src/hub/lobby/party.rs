//! Players who are together for one battle: from a queue, in a private room, or one who will play
//! the computer.

use std::fmt;
use std::sync::Arc;

use wego_content::game::{Mode, Squad};
use wego_protocol::lobby::Pick;
use wego_protocol::net::{Entropy, Moment};
use wego_protocol::{BuiltSquad, PlayerInfo, Reason, Seat, Strength, Team, WaitingRoom};

use super::lineup::Lineup;
use super::names::COMPUTER;

/// With nothing that is easily misread as something else.
const CODE_LETTERS: &[u8] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

/// Names a party. Players pass a private room's on to their friends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::hub) struct Code<const LENGTH: usize = 6>([u8; LENGTH]);

/// A challenge by mail waits far longer than a room, among far more.
pub(in crate::hub) type MailCode = Code<8>;

/// Finds what an account is called.
pub(in crate::hub) type NameOf<'a> = &'a dyn Fn(&str) -> Option<String>;

impl<const LENGTH: usize> Code<LENGTH> {
    pub(in crate::hub) fn random(entropy: &mut Entropy) -> Self {
        Self(entropy.bytes().map(|byte: u8| CODE_LETTERS[usize::from(byte) % CODE_LETTERS.len()]))
    }

    /// As a player has typed it.
    pub(in crate::hub) fn parse(text: &str) -> Option<Self> {
        let letters = text.replace(|c: char| c.is_whitespace() || c == '-', "");
        let letters: [u8; LENGTH] = letters.to_ascii_uppercase().as_bytes().try_into().ok()?;
        letters.iter().all(|letter| CODE_LETTERS.contains(letter)).then_some(Self(letters))
    }
}

impl<const LENGTH: usize> fmt::Display for Code<LENGTH> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

pub(crate) struct Party {
    mode: Arc<Mode>,
    kind: Kind,
    /// In order of arrival.
    members: Vec<Member>,
}

enum Kind {
    Queue,
    Private,
    /// A private room that is complete once these people are in it.
    Rematch(Arc<Lineup>),
    Solo {
        timer: bool,
        /// `None` leaves it to the mode.
        strength: Option<Strength>,
    },
}

/// What a player wants in a party. On joining, `None` is the default, and later it is no change.
#[derive(Default)]
pub(in crate::hub) struct Choice {
    pub(in crate::hub) team: Option<Team>,
    /// A name, the text of a built squad, or nothing for the default.
    pub(in crate::hub) squad: Option<String>,
    pub(in crate::hub) ready: Option<bool>,
}

struct Member {
    account: Arc<str>,
    squad: Arc<Squad>,
    /// What he asked for, which may not be for the side that he has got.
    wish: String,
    seat: Seat,
    /// False while he is choosing his team and squad.
    ready: bool,
    /// If he is away, when he loses his place.
    kept_until: Moment,
}

impl Member {
    fn is_away(&self) -> bool {
        self.kept_until != Moment::NEVER
    }
}

impl Party {
    pub(in crate::hub) fn new(mode: Arc<Mode>, private: bool) -> Self {
        let kind = if private { Kind::Private } else { Kind::Queue };
        Self { mode, kind, members: Vec::new() }
    }

    pub(super) fn for_rematch(mode: Arc<Mode>, lineup: Arc<Lineup>) -> Self {
        Self { mode, kind: Kind::Rematch(lineup), members: Vec::new() }
    }

    /// It is complete with one member.
    pub(in crate::hub) fn solo(mode: Arc<Mode>, timer: bool, strength: Option<Strength>) -> Self {
        Self { mode, kind: Kind::Solo { timer, strength }, members: Vec::new() }
    }

    /// That of the battle whose rematch it is.
    pub(super) fn lineup(&self) -> Option<&Arc<Lineup>> {
        if let Kind::Rematch(lineup) = &self.kind { Some(lineup) } else { None }
    }

    pub(super) fn has_timer(&self) -> bool {
        !matches!(self.kind, Kind::Solo { timer: false, .. })
    }

    pub(in crate::hub) fn mode(&self) -> &Arc<Mode> {
        &self.mode
    }

    pub(in crate::hub) fn is_private(&self) -> bool {
        matches!(self.kind, Kind::Private | Kind::Rematch(_))
    }

    /// In order of arrival, with their seats, but those who are away come last. The first owns a
    /// private room.
    pub(crate) fn members(&self) -> impl ExactSizeIterator<Item = (&Arc<str>, Seat)> {
        let mut members: Vec<&Member> = self.members.iter().collect();
        members.sort_by_key(|member| member.is_away());
        members.into_iter().map(|member| (&member.account, member.seat))
    }

    pub(in crate::hub) fn accounts(&self) -> Vec<Arc<str>> {
        self.members().map(|(account, _)| account.clone()).collect()
    }

    /// Every seat of its mode, taken or not.
    pub(in crate::hub) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.mode.seats() as u32).map(Seat)
    }

    pub(super) fn account_in(&self, seat: Seat) -> Option<&Arc<str>> {
        self.member_in(seat).map(|member| &member.account)
    }

    /// A free seat has the computer's.
    pub(super) fn squad_in(&self, seat: Seat) -> Arc<Squad> {
        self.member_in(seat)
            .map_or_else(|| self.mode.computer_squad(seat), |member| member.squad.clone())
    }

    /// How well the computer plays a seat. A player's choice is for his opponents only.
    pub(super) fn strength_in(&self, seat: Seat) -> Strength {
        let team = self.team_of(seat);
        let is_opponent = self.members.iter().all(|member| self.team_of(member.seat) != team);
        match self.kind {
            Kind::Solo { strength: Some(chosen), .. } if is_opponent => chosen,
            _ => self.mode.side(team).map(|side| side.strength).unwrap_or_default(),
        }
    }

    /// A free seat is the computer's.
    pub(super) fn player_in(&self, seat: Seat, name_of: NameOf<'_>) -> PlayerInfo {
        let name = self.account_in(seat).and_then(|account| name_of(account));
        let computer = name.is_none();
        PlayerInfo {
            seat,
            team: self.team_of(seat),
            name: name.unwrap_or_else(|| COMPUTER.into()),
            computer,
        }
    }

    pub(in crate::hub) fn as_told_to(
        &self,
        seat: Seat,
        code: String,
        name_of: NameOf<'_>,
    ) -> WaitingRoom {
        let players = self.members().map(|(_, seat)| self.player_in(seat, name_of)).collect();
        WaitingRoom { code, mode: self.mode.info.name.clone(), players, seat }
    }

    /// Its name, the text of a built one, or `custom` for a backend's own.
    pub(super) fn squad_name_in(&self, seat: Seat) -> String {
        let built = self.member_in(seat).and_then(|it| it.wish.parse::<BuiltSquad>().ok());
        self.name_of_squad(&self.squad_in(seat))
            .or(built.map(|it| it.to_string()))
            .unwrap_or_else(|| "custom".into())
    }

    /// What each member asked for, in order of arrival: his account, squad and team, and whether he is ready.
    pub(in crate::hub) fn wishes(&self) -> impl Iterator<Item = (&Arc<str>, &str, Team, bool)> {
        self.members.iter().map(|it| (&it.account, &*it.wish, self.team_of(it.seat), it.ready))
    }

    /// Whether only people play, in a mode that is rated.
    pub(in crate::hub) fn can_be_rated(&self) -> bool {
        self.mode.terms.rated && self.members.len() == self.mode.seats()
    }

    /// Friends who pick each other could trade wins.
    pub(in crate::hub) fn is_rated(&self) -> bool {
        self.can_be_rated() && matches!(self.kind, Kind::Queue)
    }

    /// In the order of the teams.
    pub(in crate::hub) fn free_seats_by_team(&self) -> Vec<usize> {
        let is_free = |seat: Seat, team: Team| {
            self.member_in(seat).is_none() && self.offers(seat, Some(team))
        };
        let teams = (1..=self.mode.info.teams.into()).map(Team);
        teams.map(|team| self.seats().filter(|seat| is_free(*seat, team)).count()).collect()
    }

    /// For one who has been promised a seat. He gets as much of the rest as can still be had.
    pub(in crate::hub) fn seat(&mut self, account: &Arc<str>, squad: &str, team: Option<Team>) {
        let team = team.filter(|_| self.free_seat(team).is_ok());
        if self
            .choose(account, Choice { team, squad: Some(squad.to_owned()), ready: None })
            .is_err()
        {
            self.choose(account, Choice { team, ..Choice::default() }).ok();
        }
    }

    /// For a match that a backend arranges. `soldiers` take the place of the squad that he wishes for.
    pub(in crate::hub) fn add(
        &mut self,
        account: &Arc<str>,
        wish: &str,
        soldiers: Option<Squad>,
        team: Option<Team>,
    ) -> Result<(), Reason> {
        let team = team.or_else(|| self.free_seat_for(wish).map(|seat| self.team_of(seat)));
        let team = Some(self.team_of(self.free_seat(team)?));
        self.choose(account, Choice { team, squad: Some(wish.to_owned()), ready: None })?;
        if let Some((member, soldiers)) = self.members.last_mut().zip(soldiers) {
            member.squad = Arc::new(soldiers);
        }
        Ok(())
    }

    /// Adds him unless he is a member. A refused choice changes nothing.
    ///
    /// A newcomer who names no team goes to one that can have his squad. If those are full, or he
    /// changes his team later, he gets the default squad of the side that he is on.
    pub(in crate::hub) fn choose(
        &mut self,
        account: &Arc<str>,
        choice: Choice,
    ) -> Result<(), Reason> {
        let Choice { team, squad, ready } = choice;
        let index = self.members.iter().position(|member| member.account == *account);
        let known = index.map(|index| &self.members[index]);
        let wish = squad.clone().or(known.map(|member| member.wish.clone())).unwrap_or_default();
        let seat = match known.map(|member| member.seat) {
            Some(seat) if team.is_none_or(|team| team == self.team_of(seat)) => seat,
            _ => self
                .free_seat_for(&wish)
                .filter(|_| team.is_none())
                .map_or_else(|| self.free_seat(team), Ok)?,
        };
        if squad.is_some() {
            check_wish(
                &self.mode,
                (team.is_some() || known.is_some()).then(|| self.team_of(seat)),
                &wish,
            )?;
        }
        let (ready, kept_until) =
            (ready.or(known.map(|it| it.ready)), known.map(|it| it.kept_until));
        let member = Member {
            account: account.clone(),
            squad: squad_or_default(&self.mode, seat, &wish),
            wish,
            seat,
            ready: ready.unwrap_or(true),
            kept_until: kept_until.unwrap_or(Moment::NEVER),
        };
        match index {
            Some(index) => self.members[index] = member,
            None => self.members.push(member),
        }
        Ok(())
    }

    pub(in crate::hub) fn picks(&self) -> Vec<Pick> {
        let pick = |member: &Member| {
            let squad = self.name_of_squad(&member.squad).unwrap_or_default();
            Pick { seat: member.seat, squad, ready: member.ready, away: member.is_away() }
        };
        self.members.iter().map(pick).collect()
    }

    fn name_of_squad(&self, squad: &Arc<Squad>) -> Option<String> {
        let index = self.mode.squads.iter().position(|it| Arc::ptr_eq(it, squad));
        index.map(|index| self.mode.info.squads[index].clone())
    }

    fn free_seat_for(&self, wish: &str) -> Option<Seat> {
        let teams = (1..=self.mode.info.teams.into()).map(Team);
        let fitting = teams.filter(|team| self.mode.squad_for(*team, wish).is_ok());
        fitting.filter_map(|team| self.free_seat(Some(team)).ok()).min()
    }

    pub(super) fn free_seat(&self, team: Option<Team>) -> Result<Seat, Reason> {
        let fits = |seat: &Seat| self.member_in(*seat).is_none() && self.offers(*seat, team);
        self.seats().find(fits).ok_or(Reason::TEAM_FULL)
    }

    /// If there is no free seat in this team: someone in it who is away, and must make room.
    pub(super) fn one_to_replace(&self, team: Option<Team>) -> Option<Arc<str>> {
        let members = self.seats().filter(|seat| self.offers(*seat, team));
        let members: Option<Vec<&Member>> = members.map(|seat| self.member_in(seat)).collect();
        members?.into_iter().find(|member| member.is_away()).map(|member| member.account.clone())
    }

    /// Takes out those who are away.
    pub(super) fn take_absent(&mut self) -> Vec<Arc<str>> {
        self.members.extract_if(.., |member| member.is_away()).map(|it| it.account).collect()
    }

    pub(in crate::hub) fn remove(&mut self, account: &str) {
        self.members.retain(|member| *member.account != *account);
    }

    pub(super) fn keep_place(&mut self, account: &str, until: Moment) {
        let his = self.members.iter_mut().filter(|member| *member.account == *account);
        his.for_each(|member| member.kept_until = until);
    }

    /// When the next of those who are away loses his place.
    pub(super) fn next_deadline(&self) -> Moment {
        self.members.iter().map(|member| member.kept_until).min().unwrap_or(Moment::NEVER)
    }

    /// Takes out those whose place is not kept past this time.
    pub(super) fn take_overdue(&mut self, time: Moment) -> Vec<Arc<str>> {
        let overdue = self.members.extract_if(.., |member| member.kept_until <= time);
        overdue.map(|member| member.account).collect()
    }

    /// Whether nobody else is waited for, and every member is there and ready.
    pub(in crate::hub) fn is_complete(&self) -> bool {
        let is_full = self.members.len() + self.computers() >= self.mode.seats();
        let has_come = |account: &Arc<str>| self.members.iter().any(|it| it.account == *account);
        (is_full || self.lineup().is_some_and(|it| it.people.iter().all(|(who, _)| has_come(who))))
            && self.members.iter().all(|member| member.ready && !member.is_away())
    }

    /// Whether its squads can start on each map of its mode, whichever spawn their teams get.
    pub(in crate::hub) fn check_squads(&self) -> Result<(), String> {
        self.mode.try_squads(&Vec::from_iter(self.seats().map(|seat| self.squad_in(seat))))
    }

    /// Whether the seats and squads that were chosen in one are also those of the other.
    pub(super) fn seats_alike(one: &Mode, other: &Mode) -> bool {
        let seating =
            |mode: &Mode| Vec::from_iter(mode.sides.iter().map(|it| (it.players, it.computers)));
        (&one.info, one.edition, seating(one)) == (&other.info, other.edition, seating(other))
    }

    /// Takes up an edited mode, unless its seats or squads are no longer the ones that were chosen.
    pub(super) fn reload(&mut self, edited: &Arc<Mode>) {
        if Self::seats_alike(&self.mode, edited) {
            for member in &mut self.members {
                member.squad = squad_or_default(edited, member.seat, &member.wish);
            }
            self.mode = edited.clone();
        }
    }

    /// Seats that no person can take.
    fn computers(&self) -> usize {
        match self.kind {
            Kind::Queue => self.mode.info.computers.into(),
            Kind::Private | Kind::Rematch(_) => self.computers_of_sides(),
            Kind::Solo { .. } => self.mode.seats() - 1,
        }
    }

    fn computers_of_sides(&self) -> usize {
        self.mode.sides.iter().map(|side| usize::from(side.computers)).sum()
    }

    /// Whether a person who wants this team can have this seat. Computers take whole teams where
    /// they can, so that people play together against them.
    fn offers(&self, seat: Seat, wanted: Option<Team>) -> bool {
        let (teams, team) = (usize::from(self.mode.info.teams), self.team_of(seat));
        let loose = if matches!(self.kind, Kind::Queue) {
            self.computers() - self.computers_of_sides()
        } else {
            0
        };
        let for_people = teams - loose / usize::from(self.mode.info.players_per_team);
        team.0 as usize <= for_people
            && !self.mode.is_the_computers(seat)
            && wanted.is_none_or(|wanted| wanted == team)
    }

    fn member_in(&self, seat: Seat) -> Option<&Member> {
        self.members.iter().find(|member| member.seat == seat)
    }

    fn team_of(&self, seat: Seat) -> Team {
        self.mode.team_of(seat)
    }
}

/// Whether this team can have the squad, or with `None` any team that people play.
pub(in crate::hub) fn check_wish(
    mode: &Mode,
    team: Option<Team>,
    wish: &str,
) -> Result<(), Reason> {
    let sides = (1..)
        .map(Team)
        .zip(&mode.sides)
        .filter(|(its, side)| side.players > 0 && team.is_none_or(|team| team == *its));
    let answers = sides.map(|(team, _)| mode.squad_for(team, wish).map(drop));
    // A side that knows what he means has the better answer.
    let best =
        answers.min_by_key(|answer| (answer.is_err(), *answer == Err(Reason::UNKNOWN_SQUAD)));
    best.unwrap_or(Err(Reason::TEAM_FULL))
}

/// Whether so many friends fit on one team of a quick match.
pub(in crate::hub) fn check_party(mode: &Arc<Mode>, size: usize) -> Result<(), Reason> {
    let seats = Party::new(mode.clone(), false).free_seats_by_team();
    seats.into_iter().any(|free| (1..=free).contains(&size)).then_some(()).ok_or(Reason::TEAM_FULL)
}

fn squad_or_default(mode: &Mode, seat: Seat, wish: &str) -> Arc<Squad> {
    mode.squad_for(mode.team_of(seat), wish).unwrap_or_else(|_| mode.computer_squad(seat))
}
