# Made from client/schema.json by ffi/generate/main.py. Do not edit it.

extends Node

# He is logged in. Keys: account.
signal logged_in(event)
# The session has ended. Unless it is `retrying`, nothing follows. Keys: reason, text, summary,
# advice, ban, new_key, server, retrying.
signal logged_out(event)
# He is in no queue and no room.
signal idle(event)
# He is in a queue or a room, or that has changed.
signal waiting(event)
# He has his seat, is back in it, or has come to a location. Keys: place, same_simulation.
signal joined(event)
# He has come to a location that is in battle, and waits to be let in. Keys: place.
signal joining(event)
# A location's battle has started or ended. Keys: in_battle.
signal scene(event)
# `planning` or `playback` has begun. Keys: round, phase.
signal phase(event)
# The server holds his latest plan. Keys: round.
signal plan_stands(event)
# Someone has become ready, or is no longer.
signal readiness(event)
# A round has been played. Keys: round, film.
signal round_played(event)
# A round was played while he was away. In a match by mail there can be several, oldest first. Keys:
# round, film.
signal round_missed(event)
# Time has passed in a location. Keys: film.
signal passed(event)
# Someone has dropped, is back or is out. Keys: text.
signal roll(event)
# The battle is over. Keys: battle, reason, text, winner, seed, seed_matches, place, result, cause,
# summary, winners, players, squads, rounds, scores, decided_by, while_away, replay, rematch,
# replay_file.
signal ended(event)
# A battle ended while he was away. Keys: battle, reason, text, winner, seed, seed_matches, place,
# result, cause, summary, winners, players, squads, rounds, scores, decided_by, while_away, replay,
# rematch.
signal missed(event)
# Others wait to play the last battle again. Keys: battle, by.
signal rematch(event)
# The server has refused what was sent. Keys: reason, text, soldier, order, question.
signal refused(event)
# A player has spoken. Keys: name, text, team_only.
signal chat(event)
# The host has spoken. Keys: text.
signal announcement(event)
# The server is about to restart, or is no longer. Keys: on.
signal draining(event)
# The map of the world can be asked for.
signal atlas(event)
# Those in his location have changed.
signal company(event)
# There is a report of his death.
signal died(event)
# His corpses have changed.
signal corpses(event)
# His matches by mail, or his entries, have changed.
signal matches(event)
# A page of the battles that he may watch, newest first. Keys: battles.
signal battles(event)
# Who of his side allows spectators has changed.
signal watchable(event)
# A page of his past battles, newest first. Keys: results.
signal history(event)
# The replay that he asked for. It is in his profile too, if he has one. Keys: battle, replay_file.
signal replay_fetched(event)
# A page of a leaderboard, with his own rank if he has one. Keys: mode, ranks, own.
signal leaderboard(event)
# Whom he has muted has changed.
signal muted(event)
# His report of this player is with the host. Keys: name.
signal reported(event)

# By event.
const SIGNALS = {
	"connected": "logged_in",
	"disconnected": "logged_out",
	"idle": "idle",
	"waiting": "waiting",
	"joined": "joined",
	"joining": "joining",
	"scene": "scene",
	"phase": "phase",
	"plan_stands": "plan_stands",
	"readiness": "readiness",
	"round_played": "round_played",
	"round_missed": "round_missed",
	"passed": "passed",
	"roll": "roll",
	"ended": "ended",
	"missed": "missed",
	"rematch": "rematch",
	"refused": "refused",
	"chat": "chat",
	"announcement": "announcement",
	"draining": "draining",
	"atlas": "atlas",
	"company": "company",
	"died": "died",
	"corpses": "corpses",
	"matches": "matches",
	"battles": "battles",
	"watchable": "watchable",
	"history": "history",
	"replay_fetched": "replay_fetched",
	"leaderboard": "leaderboard",
	"muted": "muted",
	"reported": "reported",
}
const COMMANDS = [
	"open",
	"state",
	"reconnect",
	"set_ticket",
	"quick_match",
	"create_room",
	"join_room",
	"choose",
	"play_computer",
	"rematch",
	"replays",
	"open_replay",
	"close_replay",
	"trust_key",
	"start_room",
	"cancel",
	"enter_world",
	"atlas",
	"fatal_round",
	"dismiss_death",
	"resign",
	"leave",
	"chat",
	"matches",
	"open_match",
	"queue_party",
	"battles",
	"watch",
	"allow_watching",
	"history",
	"fetch_replay",
	"leaderboard",
	"mute",
	"report",
	"map",
	"rules",
	"sight",
	"chances",
	"throw",
	"forecast",
	"log",
	"recall",
	"set_plan",
	"order",
	"go",
	"face",
	"interact",
	"search",
	"take_exit",
	"halt",
	"undo",
	"take_back",
	"suggest",
	"ready",
	"film",
]
