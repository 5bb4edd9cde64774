# docker compose -f deploy/compose.yaml up                   the server, its gateway, Prometheus and Grafana
# docker compose -f deploy/compose.yaml --profile swarm up   and bots
#
# Give CONFIG_DIR and ADMIN_TOKEN_FILE as absolute paths, as in CONFIG_DIR=$PWD/my. Compose takes a
# relative one from this file's folder.
name: wego

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *hardened
    build: { context: .., dockerfile: deploy/Dockerfile, target: server }
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      WEGO_CONFIG: /config
      WEGO_DRAIN_MS: "20000"
      WEGO_LOG_FORMAT: json
      WEGO_ADMIN_TOKEN_FILE: /run/secrets/admin_token
      # All of the gateway's players come from its address. This replaces the file's net.exempt.
      WEGO_NET_EXEMPT: '["172.30.77.200/32"]'
    networks: [default, play]
    secrets: [admin_token]
    ports:
      - "7777:7777/udp"
      - "127.0.0.1:9100:9100"
      - "127.0.0.1:9101:9101"
    volumes:
      - data:/data
      - type: bind
        source: ${CONFIG_DIR:-../config}
        target: /config
        read_only: true
        # A path that is not there is an error. So is an empty folder, to the server.
        bind: { create_host_path: false }

  gateway:
    <<: *hardened
    build: { context: .., dockerfile: deploy/Dockerfile, target: gateway }
    restart: unless-stopped
    # A proxy on the host, such as that of nginx.conf, comes from this network's first address.
    command: [--server, "server:7777", --proxy, 172.30.77.1]
    ports: ["127.0.0.1:8080:8080"]
    networks:
      play: { ipv4_address: 172.30.77.200 }
    depends_on:
      server: { condition: service_healthy }

  prometheus:
    <<: *hardened
    networks: [default, play]
    image: prom/prometheus:v2.53.4
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../dashboards/alerts.yaml:/etc/dashboards/alerts.yaml:ro

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    cap_drop: [ALL]
    # Read-only and with no accounts, so there is no default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/service.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/wego.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/wego.yaml:ro
      - ../dashboards/grafana:/etc/dashboards:ro

  swarm:
    <<: *hardened
    profiles: [swarm]
    build: { context: .., dockerfile: deploy/Dockerfile, target: bots }
    command: [--server, "server:7777", --script, soak, --players, "200", --metrics, "0.0.0.0:9102"]
    depends_on:
      server: { condition: service_healthy }

networks:
  play:
    ipam:
      config: [{ subnet: 172.30.77.0/24 }]

secrets:
  # An empty file leaves the admin API off.
  admin_token: { file: "${ADMIN_TOKEN_FILE:-./no-token}" }

volumes:
  data:
  prometheus:
