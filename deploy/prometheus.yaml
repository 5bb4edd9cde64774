global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [../dashboards/alerts.yaml]

scrape_configs:
  - job_name: wego
    static_configs:
      - targets: ["server:9100"]
  - job_name: wego-play
    static_configs:
      - targets: ["gateway:9103"]
  # By name, so that a swarm that is not running is no target.
  - job_name: wego-bots
    dns_sd_configs:
      - { names: [swarm], type: A, port: 9102 }
