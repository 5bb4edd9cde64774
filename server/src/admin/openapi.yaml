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
        or full.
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
  /v1/accounts/{account}:
    get:
      operationId: getAccount
      summary: An account, with its sanctions and items
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteAccount
      summary: Delete an account, with its character and items
      description: >-
        He is kicked first. 409 while his soldier is in a location's battle. Bans, mutes, results
        and replays stay.
      parameters:
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Deleted" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/accounts/{account}/kick:
    post:
      operationId: kick
      summary: End his session
      description: >-
        In an arena he resigns. He can log in again.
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
        Whoever is connected or has a place is spared. Send it again while `more` is true.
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
        place: { type: string, enum: [idle, waiting, arena, world] }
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
    Invitee:
      type: object
      required: [account]
      additionalProperties: false
      properties:
        account: { type: string }
        name: { type: string, description: "Shown if he is not logged in yet." }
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
    Results:
      type: object
      required: [next, results]
      properties:
        next: { type: integer }
        results: { type: array, items: { $ref: "#/components/schemas/Result" } }
    Result:
      type: object
      required: [cursor, battle, finished, place, ending, winner, players]
      properties:
        cursor: { type: integer }
        battle: { type: string }
        finished: { type: integer }
        place: { type: string, description: "Its mode, or the location." }
        ending: { type: string }
        winner: { type: [integer, "null"], description: "A team. Null is a draw." }
        players: { type: array, items: { $ref: "#/components/schemas/Participant" } }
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
        account: { type: string }
        team: { type: integer }
    Account:
      type: object
      required: [account, record, player, ban, mute, character, pending]
      properties:
        account: { type: string }
        record: { oneOf: [{ $ref: "#/components/schemas/Record" }, { type: "null" }] }
        player: { oneOf: [{ $ref: "#/components/schemas/Player" }, { type: "null" }] }
        ban: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
        mute: { oneOf: [{ $ref: "#/components/schemas/Sanction" }, { type: "null" }] }
        character: { oneOf: [{ $ref: "#/components/schemas/Character" }, { type: "null" }] }
        pending: { type: array, items: { $ref: "#/components/schemas/Parcel" } }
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
