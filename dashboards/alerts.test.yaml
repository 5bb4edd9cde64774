# promtool test rules alerts.test.yaml
# Each alert must fire for the server "bad", and not for "good".
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="wego",instance="bad"}', values: 0x20 }
      - { series: 'up{job="wego",instance="good"}', values: 1x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoDown
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad cannot be scraped"
              runbook: docs/runbook.md#wegodown
  - interval: 1m
    input_series:
      - { series: 'wego_store_errors_total{job="wego",instance="bad"}', values: 0+600x20 }
      - { series: 'wego_store_errors_total{job="wego",instance="good"}', values: 0+0x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoStoreFailing
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad holds results back, as its store is failing"
              runbook: docs/runbook.md#wegostorefailing
  - interval: 1m
    input_series:
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="bad",le="0.25"}', values: 0+90x20 }
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="good",le="0.25"}', values: 0+100x20 }
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="bad",le="1"}', values: 0+100x20 }
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="good",le="1"}', values: 0+100x20 }
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="bad",le="+Inf"}', values: 0+100x20 }
      - { series: 'wego_lock_to_result_seconds_bucket{job="wego",instance="good",le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoResultsSlow
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad takes over 250 ms from lock to result at p99"
              runbook: docs/runbook.md#wegoresultsslow
  - interval: 1m
    input_series:
      - { series: 'wego_cpu_seconds_total{job="wego",instance="bad",thread="socket"}', values: 0+57x20 }
      - { series: 'wego_cpu_seconds_total{job="wego",instance="good",thread="socket"}', values: 0+45x20 }
      - { series: 'wego_cpu_seconds_total{job="wego",instance="bad",thread="store"}', values: 0+1x20 }
      - { series: 'wego_cpu_seconds_total{job="wego",instance="good",thread="store"}', values: 0+45x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoThreadSaturated
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has a thread that is over 85% busy"
              runbook: docs/runbook.md#wegothreadsaturated
  - interval: 1m
    input_series:
      - { series: 'wego_sessions{job="wego",instance="bad"}', values: 95x20 }
      - { series: 'wego_sessions{job="wego",instance="good"}', values: 89x20 }
      - { series: 'wego_sessions_limit{job="wego",instance="bad"}', values: 100x20 }
      - { series: 'wego_sessions_limit{job="wego",instance="good"}', values: 100x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoNearlyFull
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has over 90% of its sessions in use"
              runbook: docs/runbook.md#wegonearlyfull
  - interval: 1m
    input_series:
      - { series: 'wego_kernel_drops_total{job="wego",instance="bad"}', values: 0+20x20 }
      - { series: 'wego_kernel_drops_total{job="wego",instance="good"}', values: 0+5x20 }
      - { series: 'wego_datagrams_received_total{job="wego",instance="bad"}', values: 0+1000x20 }
      - { series: 'wego_datagrams_received_total{job="wego",instance="good"}', values: 0+1000x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoKernelDrops
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad loses over 1% of its datagrams in the kernel"
              runbook: docs/runbook.md#wegokerneldrops
  - interval: 1m
    input_series:
      - { series: 'wego_room_panics_total{job="wego",instance="bad"}', values: 0x10 1x10 }
      - { series: 'wego_room_panics_total{job="wego",instance="good"}', values: 3x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoRoomPanics
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has had a panic in a room"
              runbook: docs/runbook.md#wegoroompanics
  - interval: 1m
    input_series:
      - { series: 'wego_replay_errors_total{job="wego",instance="bad"}', values: 0x10 1x10 }
      - { series: 'wego_replay_errors_total{job="wego",instance="good"}', values: 3x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoReplaysLost
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad could not save a replay"
              runbook: docs/runbook.md#wegoreplayslost
  - interval: 1m
    input_series:
      - { series: 'wego_config_reload_ok{job="wego",instance="bad"}', values: 0x20 }
      - { series: 'wego_config_reload_ok{job="wego",instance="good"}', values: 0x2 1x18 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoReloadRefused
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad refused its edited configuration, and would not start on it"
              runbook: docs/runbook.md#wegoreloadrefused
  - interval: 1m
    input_series:
      - { series: 'wego_start_time_seconds{job="wego",instance="bad"}', values: 0+60x20 }
      - { series: 'wego_start_time_seconds{job="wego",instance="good"}', values: 0x10 600x10 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoRestarting
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad keeps restarting"
              runbook: docs/runbook.md#wegorestarting
  - interval: 1m
    input_series:
      - { series: 'wego_test_mode{job="wego",instance="bad"}', values: 1x20 }
      - { series: 'wego_test_mode{job="wego",instance="good"}', values: 0x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoTestMode
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad runs in test mode"
              runbook: docs/runbook.md#wegotestmode
  - interval: 1m
    input_series:
      - { series: 'wego_wrong_key{job="wego",instance="bad"}', values: 1x20 }
      - { series: 'wego_wrong_key{job="wego",instance="good"}', values: 0x20 }
    alert_rule_test:
      - eval_time: 1m
        alertname: WegoWrongKey
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad runs without its store's key"
              runbook: docs/runbook.md#wegowrongkey
  - interval: 1m
    input_series:
      - { series: 'wego_set_aside{job="wego",instance="bad"}', values: 1x20 }
      - { series: 'wego_set_aside{job="wego",instance="good"}', values: 1x1 0x18 }
      - { series: 'wego_store_damage_total{job="wego",instance="good"}', values: 1x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoDamageSetAside
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has taken damaged data out of play"
              runbook: docs/runbook.md#wegodamagesetaside
  - interval: 1m
    input_series:
      - { series: 'wego_set_aside{job="wego",instance="bad"}', values: 0x20 }
      - { series: 'wego_store_damage_total{job="wego",instance="bad"}', values: 0x10 1x10 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoDamageSetAside
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has taken damaged data out of play"
              runbook: docs/runbook.md#wegodamagesetaside
  - interval: 1m
    input_series:
      - { series: 'wego_cut_off{job="wego",instance="bad"}', values: 0x14 1x1 0x5 }
      - { series: 'wego_cut_off{job="wego",instance="good"}', values: 1x1 0x18 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoCutOff
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has lost touch with most of its players"
              runbook: docs/runbook.md#wegocutoff
  - interval: 1m
    input_series:
      - { series: 'wego_jwks_failing{job="wego",instance="bad"}', values: 1x20 }
      - { series: 'wego_jwks_failing{job="wego",instance="good"}', values: 0x8 1x11 }
      - { series: 'wego_jwks_missing{job="wego",instance="bad"}', values: 0x14 1x5 }
      - { series: 'wego_jwks_missing{job="wego",instance="good"}', values: 0x17 1x2 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoLoginKeysStale
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad cannot read an identity provider's keys"
              runbook: docs/runbook.md#wegologinkeysstale
      - eval_time: 18m
        alertname: WegoLoginKeysMissing
        exp_alerts:
          - exp_labels: { severity: critical, job: wego, instance: bad }
            exp_annotations:
              summary: "bad has no keys of an identity provider, whose players cannot log in"
              runbook: docs/runbook.md#wegologinkeysmissing
  - interval: 1m
    input_series:
      - { series: 'up{job="wego-play",instance="bad"}', values: 1x9 0x10 }
      - { series: 'up{job="wego-play",instance="good"}', values: 1x16 0x3 }
      - { series: 'wego_play_players{job="wego-play",instance="bad"}', values: 95x20 }
      - { series: 'wego_play_players{job="wego-play",instance="good"}', values: 85x20 }
      - { series: 'wego_play_players_limit{job="wego-play",instance="bad"}', values: 100x20 }
      - { series: 'wego_play_players_limit{job="wego-play",instance="good"}', values: 100x20 }
      - { series: 'wego_play_players_offline{job="wego-play",instance="bad"}', values: 50x20 }
      - { series: 'wego_play_players_offline{job="wego-play",instance="good"}', values: 40x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoGatewayDown
        exp_alerts:
          - exp_labels: { severity: critical, job: wego-play, instance: bad }
            exp_annotations:
              summary: "bad cannot be scraped"
              runbook: docs/runbook.md#wegogatewaydown
      - eval_time: 18m
        alertname: WegoGatewayCutOff
        exp_alerts:
          - exp_labels: { severity: critical, job: wego-play, instance: bad }
            exp_annotations:
              summary: "bad cannot reach a server for most of its players"
              runbook: docs/runbook.md#wegogatewaycutoff
      - eval_time: 18m
        alertname: WegoGatewayFull
        exp_alerts:
          - exp_labels: { severity: warning, job: wego-play, instance: bad }
            exp_annotations:
              summary: "bad is over 90% of its limit on players"
              runbook: docs/runbook.md#wegogatewayfull
  # Two servers of one world: 40 s on each is not 80 s, and a long delay is one alert.
  - interval: 1m
    input_series:
      - { series: 'wego_mail_overdue_seconds{job="wego",instance="one"}', values: 40x9 100+60x10 }
      - { series: 'wego_mail_overdue_seconds{job="wego",instance="two"}', values: 40x9 100+60x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: WegoMailOverdue, exp_alerts: [] }
      - { eval_time: 12m, alertname: WegoMailOverdue, exp_alerts: [] }
      - eval_time: 18m
        alertname: WegoMailOverdue
        exp_alerts:
          - exp_labels: { severity: warning, job: wego }
            exp_annotations:
              summary: "Matches by mail are over a minute past their deadlines"
              runbook: docs/runbook.md#wegomailoverdue
  - interval: 1m
    input_series:
      - { series: 'wego_spectator_messages_waiting{job="wego",instance="bad"}', values: 5000x20 }
      - { series: 'wego_spectator_messages_waiting{job="wego",instance="good"}', values: 0x16 5000x1 0 }
    alert_rule_test:
      - eval_time: 18m
        alertname: WegoSpectatorsBehind
        exp_alerts:
          - exp_labels: { severity: warning, job: wego, instance: bad }
            exp_annotations:
              summary: "bad cannot keep up with its spectators"
              runbook: docs/runbook.md#wegospectatorsbehind
