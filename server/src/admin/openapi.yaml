openapi: 3.1.0
info:
  title: wego admin API
  version: "1"
  description: >-
    Every change is safe to send again, is logged, and is stored before its reply. A body is at
    most 256 KB, and an unknown key in it is refused. Times are seconds since 1970. Replies may gain
    keys. Of servers that share a database, any one answers for all, but status and drain are its own.
servers:
  - url: http://127.0.0.1:9101
security:
  - token: []
paths:
  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      responses:
        "200":
          description: Done.
          content: { application/yaml: {} }
        default: { $ref: "#/components/responses/Error" }
  /v1/status:
    get:
      operationId: status
      summary: The build and the load
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/drain:
    put:
      operationId: drain
      summary: Let no battle start
      description: >-
        Queues still gather, and /readyz is red. The process goes on.
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: undrain
      summary: Serve as usual again
      description: >-
        A drain that a signal began goes on.
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/reload:
    post:
      operationId: reload
      summary: Read the configuration again
      description: >-
        As SIGHUP does, on this server only. A mistake in any file refuses the whole edit with 409,
        and the error lists each. 504 means that it is not done yet, as with large maps or while the server starts.
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Reloaded" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/rooms:
    get:
      operationId: listRooms
      summary: Arenas, locations, queues and private rooms
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Rooms" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/players:
    get:
      operationId: listPlayers
      summary: Those who are connected or have a place
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Players" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/announcements/{key}:
    put:
      operationId: announce
      summary: Send a line to every player
      description: >-
        The last 1,024 keys are remembered, until a restart.
      parameters:
        - $ref: "#/components/parameters/key"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Announcement" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sent" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/matches/{key}:
    put:
      operationId: createMatch
      summary: Start a match
      description: >-
        Players are taken out of queues. One who is not logged in has until round.forfeit_ms to
        come, and the first round waits for him. Free seats go to the computer. The key alone names the match, whatever a later body
        says. 409 if a player is banned, in a battle or in the world, or if the server is draining
        or full. In a mode by mail, players stay where they are and may be offline or in a battle;
        409 if one has 50 matches and entries by mail.
      parameters:
        - $ref: "#/components/parameters/key"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Lineup" } } }
      responses:
        "200":
          description: It exists already.
          content: { application/json: { schema: { $ref: "#/components/schemas/Match" } } }
        "201":
          description: It has started, and is stored.
          content: { application/json: { schema: { $ref: "#/components/schemas/Match" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      operationId: getMatch
      summary: A match that you started, running or finished
      description: >-
        404 once its result is past the retention limit.
      parameters:
        - $ref: "#/components/parameters/key"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Battle" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: cancelMatch
      summary: Call a match off
      description: >-
        It ends as `cancelled`, with no winner and no change of ratings, and the reply has that
        result. Sent again, it answers the same. 409, which is final here, if it has ended otherwise.
      parameters:
        - $ref: "#/components/parameters/key"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Battle" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/battles/{battle}:
    get:
      operationId: getBattle
      summary: Any match, running or finished
      description: >-
        As getMatch, by its id. 400 for the id of a location.
      parameters:
        - $ref: "#/components/parameters/battle"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Battle" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: cancelBattle
      summary: Call any match off
      description: >-
        As cancelMatch, by its id.
      parameters:
        - $ref: "#/components/parameters/battle"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Battle" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/results:
    get:
      operationId: listResults
      summary: Finished battles, oldest first
      description: >-
        Pass each reply's `next` as `after`. Results are numbered as they are committed, so none
        is missed or repeated.
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Results" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/results/{battle}:
    get:
      operationId: getResult
      summary: One finished battle
      parameters:
        - $ref: "#/components/parameters/battle"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Result" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/replays/{battle}:
    get:
      operationId: getReplay
      summary: A finished battle's replay
      description: >-
        404 once it is past the retention limit.
      parameters:
        - $ref: "#/components/parameters/battle"
      responses:
        "200":
          description: Done.
          content: { application/gzip: {} }
        default: { $ref: "#/components/responses/Error" }
  /v1/leaderboards/{mode}:
    get:
      operationId: getLeaderboard
      summary: A rated mode's players, best first
      description: >-
        It ends at place 10,000. `after` is a place. 404 unless the mode is rated.
      parameters:
        - $ref: "#/components/parameters/mode"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Leaderboard" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/notices:
    get:
      operationId: listNotices
      summary: Turns and endings of matches by mail, oldest first
      description: >-
        For sending your own mail or push. Pass each reply's `next` as `after`, and none is missed
        or repeated. They are kept for retention.notices_days.
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Notices" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/reports:
    get:
      operationId: listReports
      summary: Players' reports of each other, oldest first
      description: >-
        Pass each reply's `next` as `after`. A page has at most 100, whatever the limit. They are
        kept for retention.reports_days.
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Reports" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}:
    get:
      operationId: getAccount
      summary: An account, with its sanctions, items and ratings
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteAccount
      summary: Delete an account, and what names it
      description: >-
        He is kicked first. 409 while his soldier is in a location's battle. His character, items,
        ratings, chat, notices and replays go, with reports by him and of him, and he is put out
        of his matches by mail. Results stay without his account and name. Bans and your mutes stay.
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Deleted" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/results:
    get:
      operationId: listAccountResults
      summary: His finished battles, newest first
      description: >-
        They have no cursors: `after` is a battle. An unknown account has none, and none comes
        after a battle that is not in his list.
      parameters:
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountResults" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/matches:
    get:
      operationId: listAccountMatches
      summary: His matches by mail, and his entries that wait for one
      description: >-
        A finished match is listed until he has put it away, for up to 14 days, unless it was
        called off. An unknown account has none.
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountMatches" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/kick:
    post:
      operationId: kick
      summary: End his session
      description: >-
        In a live arena he resigns. His matches by mail go on. He can log in again.
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Kicked" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/move:
    post:
      operationId: move
      summary: Send him to another server of the same world
      description: 409 if he is in a battle or in the world. He leaves any queue.
      parameters:
        - $ref: "#/components/parameters/account"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Move" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Move" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/ban:
    put:
      operationId: ban
      summary: Kick him, and refuse his logins
      parameters:
        - $ref: "#/components/parameters/account"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Sanction" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sanctions" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: unban
      summary: Lift a ban
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sanctions" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/mute:
    put:
      operationId: mute
      summary: Refuse his chat
      parameters:
        - $ref: "#/components/parameters/account"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Sanction" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sanctions" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: unmute
      summary: Lift a mute
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sanctions" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/grants/{key}:
    put:
      operationId: grant
      summary: Give his character a new item
      description: >-
        He need not have played yet. In the world he steps out of his location and back in to get
        it, once it has no battle. 409 if he has 200 items, or the key was used for another grant.
      parameters:
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/key"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Grant" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Parcel" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/items/{item}:
    put:
      operationId: bind
      summary: Bind or unbind one of his items
      description: >-
        It reaches him as a grant does, and replaces the item's reference.
      parameters:
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/item"
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Binding" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Parcel" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/purge:
    post:
      operationId: purge
      summary: Delete bots' and idle guests' accounts
      description: >-
        Whoever is connected or has a place is spared, and so is a guest with a match by mail. Send
        it again while `more` is true.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Purge" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Deleted" } } }
        default: { $ref: "#/components/responses/Error" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    account:
      name: account
      in: path
      required: true
      description: "`guest:` and a hash, `user:` and a ticket's subject, `bot:` and either, or `idp:PROVIDER:` and a subject."
      schema: { type: string, pattern: "^(guest|user|idp|bot):.+$" }
    key:
      name: key
      in: path
      required: true
      description: Your own name for this change. Sent again under the same name, it is made once.
      schema: { type: string, minLength: 1, maxLength: 128 }
    battle: { name: battle, in: path, required: true, schema: { type: string, pattern: "^[0-9a-fA-F]{16}$" } }
    mode: { name: mode, in: path, required: true, schema: { type: string } }
    item: { name: item, in: path, required: true, schema: { type: string, pattern: "^[0-9]{1,19}$" } }
    after: { name: after, in: query, description: The `next` of the page before., schema: { type: string } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
  responses:
    Error:
      description: 400, 401, 404 and 413 are final. After 409, 503 or 504, send it again later. After 504 the change may yet be made.
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }
  schemas:
    Status:
      type: object
      required: [version, commit, config_hash, draining, sessions, arenas]
      properties:
        version: { type: string }
        commit: { type: string }
        config_hash: { type: integer }
        draining: { type: boolean }
        sessions: { type: integer }
        arenas: { type: integer }
    Reloaded:
      type: object
      required: [config_hash, needs_restart]
      properties:
        config_hash: { type: integer }
        needs_restart: { type: array, items: { type: string }, description: "Changed settings that keep their old values until a restart." }
    Rooms:
      type: object
      required: [next, rooms]
      properties:
        next: { type: [string, "null"], description: "Null on the last page." }
        rooms: { type: array, items: { $ref: "#/components/schemas/Room" } }
    Room:
      type: object
      required: [id, kind, name, players]
      properties:
        id: { type: string }
        kind: { type: string, enum: [arena, location, queue, private] }
        name: { type: string, description: "Its mode, or the location." }
        players: { type: array, items: { type: string } }
    Players:
      type: object
      required: [next, players]
      properties:
        next: { type: [string, "null"], description: "Null on the last page." }
        players: { type: array, items: { $ref: "#/components/schemas/Player" } }
    Player:
      type: object
      required: [account, name, online, round_trip_ms, place, room]
      properties:
        account: { type: string }
        name: { type: string }
        online: { type: boolean }
        round_trip_ms: { type: [integer, "null"] }
        place: { type: string, enum: [idle, waiting, arena, world, mail, watching], description: "Mail: he has a match by mail open." }
        room: { type: [string, "null"] }
    Announcement:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: { type: string, minLength: 1, maxLength: 280 }
    Sent:
      type: object
      required: [sent]
      properties:
        sent: { type: boolean, description: "False if this key was sent before." }
    Lineup:
      type: object
      required: [players]
      additionalProperties: false
      properties:
        mode: { type: string, description: "The default mode if left out." }
        players: { type: array, items: { $ref: "#/components/schemas/Invitee" } }
        map: { type: string, description: "One of the mode's. Drawn if left out." }
        spawns:
          type: array
          items: { type: integer, minimum: 1 }
          description: Each team's spawn on the map, such as [2, 1]. It must be an order that the mode could draw.
        rated: { type: boolean, description: "True takes a rated mode and a player for every seat, and is then the default." }
    Invitee:
      type: object
      required: [account]
      additionalProperties: false
      properties:
        account: { type: string }
        name: { type: string, description: "Shown if he is not logged in yet. By default it is the name that he last played under." }
        team: { type: integer, minimum: 1, maximum: 8 }
        squad: { type: string, description: "One of his side's squads, or a built squad such as `scout+smoke;medic`." }
        soldiers: { type: array, items: { $ref: "#/components/schemas/Soldier" }, description: "In place of squad: 1 to 12 of your own." }
    Soldier:
      type: object
      required: [name, items]
      additionalProperties: false
      properties:
        name: { type: string }
        class: { type: string, description: "One of classes.toml. He gets its items too, and its stats unless he has his own." }
        agility: { type: integer, minimum: 1, maximum: 10, default: 5 }
        endurance: { type: integer, minimum: 1, maximum: 10, default: 5 }
        items: { type: array, items: { type: string } }
    Match:
      type: object
      required: [battle]
      properties:
        battle: { type: string }
    Battle:
      type: object
      description: >-
        A finished one has `result`, and a running one the other keys. One that a server of the
        first release runs has only `battle` and `state`.
      required: [battle, state]
      properties:
        battle: { type: string }
        state: { type: string, enum: [running, finished] }
        result: { $ref: "#/components/schemas/Result" }
        mode: { type: string }
        map: { type: string }
        key: { type: [string, "null"], description: "Yours, if you started it." }
        by_mail: { type: boolean }
        round: { type: [integer, "null"], description: "Null unless it is by mail." }
        deadline: { type: [integer, "null"], description: "Of this turn by mail. An outage moves it later." }
        seats: { type: array, items: { $ref: "#/components/schemas/Seat" } }
    Seat:
      type: object
      required: [seat, team, account, name, computer, awaited]
      properties:
        seat: { type: integer }
        team: { type: integer }
        account: { type: [string, "null"], description: "Null for the computer, and for a deleted account." }
        name: { type: string }
        computer: { type: boolean }
        awaited: { type: [boolean, "null"], description: "Whether it is his turn. Null unless it is by mail." }
    AccountMatches:
      type: object
      required: [matches, entries]
      properties:
        matches:
          type: array
          description: Here a finished one has the keys of a running one, a null `deadline` and no `result`.
          items: { $ref: "#/components/schemas/Battle" }
        entries: { type: array, items: { $ref: "#/components/schemas/Entry" } }
    Entry:
      type: object
      description: A place in a queue by mail, or a challenge.
      required: [mode, code, since, accounts]
      properties:
        mode: { type: string }
        code: { type: [string, "null"], description: "What others join a challenge by." }
        since: { type: integer }
        accounts: { type: array, items: { type: string } }
    AccountResults:
      type: object
      required: [next, results]
      properties:
        next: { type: [string, "null"], description: "Null on the last page." }
        results: { type: array, items: { $ref: "#/components/schemas/Result" } }
    Results:
      type: object
      required: [next, results]
      properties:
        next: { type: integer }
        results: { type: array, items: { $ref: "#/components/schemas/Result" } }
    Result:
      type: object
      description: >-
        Only an arena's has `map`, `rounds`, `key`, `rated` and `seats`, and not one that an earlier
        release wrote.
      required: [battle, finished, place, ending, winner, players]
      properties:
        cursor: { type: integer, description: "Left out in an account's list." }
        battle: { type: string }
        finished: { type: integer }
        place: { type: string, description: "Its mode, or the location." }
        ending: { type: string, description: "Such as `no_show`, or `cancelled` if you called it off." }
        winner: { type: [integer, "null"], description: "A team. Null for a draw, and if it was called off." }
        players: { type: array, items: { $ref: "#/components/schemas/Participant" } }
        map: { type: string }
        rounds: { type: integer }
        key: { type: [string, "null"], description: "Yours, if you started it." }
        rated: { type: boolean, description: "Whether it changed ratings. A no-show does not, nor one that was called off." }
        seats: { type: array, items: { $ref: "#/components/schemas/SeatResult" } }
        scores:
          type: array
          description: Only for a battle with objectives, like `decided_by`.
          items:
            type: object
            required: [team, points]
            properties:
              team: { type: integer }
              points: { type: integer }
        decided_by:
          type: [object, "null"]
          description: The objective that ended the battle.
          required: [team, kind, text, achieved]
          properties:
            team: { type: integer }
            kind: { type: string }
            text: { type: string }
            achieved: { type: boolean, description: "If false, it was failed." }
    Participant:
      type: object
      required: [account, team]
      properties:
        account: { type: string, description: "`deleted` once it is." }
        team: { type: integer }
    SeatResult:
      type: object
      required: [seat, team, account, name, squad, fate, soldiers, survivors, kills, damage, rating]
      properties:
        seat: { type: integer }
        team: { type: integer }
        account: { type: [string, "null"], description: "Null for the computer, and for a deleted account." }
        name: { type: string }
        squad: { type: string, description: "Its name, or the text of a built one." }
        fate:
          type: string
          enum: [won, lost, drew, wiped_out, resigned, forfeited, never_came, computer, undecided]
          description: "Lost: another side won while he had soldiers left. Undecided: it was called off."
        soldiers: { type: integer }
        survivors: { type: integer }
        kills: { type: integer, description: "Of other teams' soldiers, like `damage`." }
        damage: { type: integer }
        rating:
          type: [object, "null"]
          description: Null unless the battle was rated, and for a deleted account.
          required: [before, after]
          properties:
            before: { type: integer }
            after: { type: integer }
    Leaderboard:
      type: object
      required: [next, ranks]
      properties:
        next: { type: [integer, "null"], description: "Null on the last page." }
        ranks: { type: array, items: { $ref: "#/components/schemas/Standing" } }
    Standing:
      type: object
      required: [place, account, mode, name, rating, uncertainty, battles, wins]
      properties:
        place: { type: [integer, "null"], description: "From 1. Null past 10,000." }
        account: { type: string }
        mode: { type: string }
        name: { type: string }
        rating: { type: integer, description: "A newcomer has 1,500." }
        uncertainty: { type: integer, description: "Its standard deviation. A newcomer has 500." }
        battles: { type: integer, description: "Rated ones, like `wins`." }
        wins: { type: integer }
    Notices:
      type: object
      required: [next, notices]
      properties:
        next: { type: integer }
        notices: { type: array, items: { $ref: "#/components/schemas/Notice" } }
    Notice:
      type: object
      required: [cursor, date, kind, account, battle, mode, round, deadline]
      properties:
        cursor: { type: integer }
        date: { type: integer }
        kind: { type: string, enum: [your_turn, ended] }
        account: { type: string }
        battle: { type: string }
        mode: { type: string }
        round: { type: integer, description: "The one to be planned. For `ended`, the one after the last." }
        deadline: { type: [integer, "null"], description: "As it was when the turn began. Null for `ended`." }
    Reports:
      type: object
      required: [next, reports]
      properties:
        next: { type: integer }
        reports: { type: array, items: { $ref: "#/components/schemas/Report" } }
    Report:
      type: object
      required: [cursor, date, reporter, accused, name, battle, reason, chat]
      properties:
        cursor: { type: integer }
        date: { type: integer }
        reporter: { type: string }
        accused: { type: string }
        name: { type: string, description: "What the accused was called." }
        battle: { type: string, description: "The id of the arena or location." }
        reason: { type: string, description: "In the reporter's words." }
        chat:
          type: array
          description: That room's last 50 lines before the report, and the first 20 since, oldest first.
          items: { $ref: "#/components/schemas/ChatLine" }
    ChatLine:
      type: object
      required: [date, account, name, team, text]
      properties:
        date: { type: integer }
        account: { type: string }
        name: { type: string }
        team: { type: [integer, "null"], description: "Set if only this team could hear it." }
        text: { type: string }
    Account:
      type: object
      required: [account, record, player, ban, mute, character, pending, ratings]
      properties:
        account: { type: string }
        record: { oneOf: [{ $ref: "#/components/schemas/Record" }, { type: "null" }] }
        player: { oneOf: [{ $ref: "#/components/schemas/Player" }, { type: "null" }] }
        ban: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
        mute: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
        character: { oneOf: [{ $ref: "#/components/schemas/Character" }, { type: "null" }] }
        pending: { type: array, items: { $ref: "#/components/schemas/Parcel" } }
        ratings: { type: array, items: { $ref: "#/components/schemas/Standing" }, description: "In each mode in which he has played a rated battle." }
    Record:
      type: object
      required: [name, created, last_played]
      properties:
        name: { type: string }
        created: { type: integer }
        last_played: { type: integer }
    Character:
      type: object
      required: [location, items]
      properties:
        location: { type: string }
        items: { type: array, items: { $ref: "#/components/schemas/Item" } }
    Item:
      type: object
      required: [item, kind, bound, reference]
      properties:
        item: { type: string }
        kind: { type: string }
        bound: { type: boolean }
        reference: { type: [string, "null"] }
    Move:
      type: object
      required: [to]
      properties:
        to: { type: string, description: "The IP:PORT that the server advertises." }
    Kicked:
      type: object
      required: [kicked]
      properties:
        kicked: { type: boolean, description: "False if he was not there." }
    Sanction:
      type: object
      additionalProperties: false
      properties:
        until: { type: [integer, "null"], description: "Null is for ever." }
        reason: { type: string, maxLength: 280 }
    Sanctions:
      type: object
      properties:
        ban: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
        mute: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
    Grant:
      type: object
      required: [kind]
      additionalProperties: false
      properties:
        kind: { type: string }
        bound: { type: boolean }
        reference: { type: [string, "null"], minLength: 1, maxLength: 256 }
    Binding:
      type: object
      required: [bound]
      additionalProperties: false
      properties:
        bound: { type: boolean }
        reference: { type: [string, "null"], minLength: 1, maxLength: 256 }
    Parcel:
      type: object
      required: [item, bound, reference, state]
      properties:
        item: { type: string }
        bound: { type: boolean }
        reference: { type: [string, "null"] }
        state: { type: string, enum: [pending, applied, missed], description: "Missed: the item to be bound was no longer his." }
    Purge:
      type: object
      additionalProperties: false
      properties:
        bots: { type: boolean }
        guests_idle_days: { type: [integer, "null"], minimum: 0 }
    Deleted:
      type: object
      required: [deleted]
      properties:
        deleted: { type: integer }
        more: { type: boolean }
