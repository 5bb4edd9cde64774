# Each alert has an entry in docs/runbook.md, and a test in alerts.test.yaml.
groups:
  - name: wego
    rules:
      - alert: WegoDown
        expr: up{job="wego"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          runbook: docs/runbook.md#wegodown
      - alert: WegoStoreFailing
        expr: rate(wego_store_errors_total[2m]) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} holds results back, as its store is failing"
          runbook: docs/runbook.md#wegostorefailing
      - alert: WegoDamageSetAside
        expr: wego_set_aside > 0 or increase(wego_store_damage_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has taken damaged data out of play"
          runbook: docs/runbook.md#wegodamagesetaside
      - alert: WegoCutOff
        expr: max_over_time(wego_cut_off[5m]) == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has lost touch with most of its players"
          runbook: docs/runbook.md#wegocutoff
      - alert: WegoResultsSlow
        expr: histogram_quantile(0.99, sum by (job, instance, le) (rate(wego_lock_to_result_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} takes over 250 ms from lock to result at p99"
          runbook: docs/runbook.md#wegoresultsslow
      - alert: WegoThreadSaturated
        expr: max by (job, instance) (rate(wego_cpu_seconds_total[5m])) > 0.85
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has a thread that is over 85% busy"
          runbook: docs/runbook.md#wegothreadsaturated
      - alert: WegoNearlyFull
        expr: wego_sessions / wego_sessions_limit > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has over 90% of its sessions in use"
          runbook: docs/runbook.md#wegonearlyfull
      - alert: WegoKernelDrops
        expr: rate(wego_kernel_drops_total[5m]) > 0.01 * rate(wego_datagrams_received_total[5m])
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} loses over 1% of its datagrams in the kernel"
          runbook: docs/runbook.md#wegokerneldrops
      - alert: WegoRoomPanics
        expr: increase(wego_room_panics_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has had a panic in a room"
          runbook: docs/runbook.md#wegoroompanics
      - alert: WegoReplaysLost
        expr: increase(wego_replay_errors_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} could not save a replay"
          runbook: docs/runbook.md#wegoreplayslost
      - alert: WegoReloadRefused
        expr: wego_config_reload_ok == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused its edited configuration, and would not start on it"
          runbook: docs/runbook.md#wegoreloadrefused
      - alert: WegoLoginKeysStale
        expr: wego_jwks_failing > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot read an identity provider's keys"
          runbook: docs/runbook.md#wegologinkeysstale
      - alert: WegoLoginKeysMissing
        expr: wego_jwks_missing > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no keys of an identity provider, whose players cannot log in"
          runbook: docs/runbook.md#wegologinkeysmissing
      - alert: WegoRestarting
        expr: changes(wego_start_time_seconds[15m]) > 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting"
          runbook: docs/runbook.md#wegorestarting
      - alert: WegoWrongKey
        expr: wego_wrong_key == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} runs without its store's key"
          runbook: docs/runbook.md#wegowrongkey
      - alert: WegoTestMode
        expr: wego_test_mode == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} runs in test mode"
          runbook: docs/runbook.md#wegotestmode
      # Every server of a world reports the same, so there is one alert for all.
      - alert: WegoMailOverdue
        expr: max by (job) (wego_mail_overdue_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Matches by mail are over a minute past their deadlines"
          runbook: docs/runbook.md#wegomailoverdue
      - alert: WegoSpectatorsBehind
        expr: wego_spectator_messages_waiting > 1000
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot keep up with its spectators"
          runbook: docs/runbook.md#wegospectatorsbehind
      - alert: WegoGatewayDown
        expr: up{job="wego-play"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          runbook: docs/runbook.md#wegogatewaydown
      - alert: WegoGatewayCutOff
        expr: wego_play_players_offline > wego_play_players / 2
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach a server for most of its players"
          runbook: docs/runbook.md#wegogatewaycutoff
      - alert: WegoGatewayFull
        expr: wego_play_players > 0.9 * wego_play_players_limit
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is over 90% of its limit on players"
          runbook: docs/runbook.md#wegogatewayfull
