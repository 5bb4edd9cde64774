# From the repository's root: docker build -f deploy/Dockerfile -t wego .
ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
ARG SOURCE_COMMIT=""
# Linked statically, so that the image holds nothing but the program.
RUN host=$(rustc --print host-tuple) \
    && RUSTFLAGS="-C target-feature=+crt-static -C strip=symbols" \
        cargo build --release --locked --target "$host" -p wego-server -p wego-bots -p wego-client \
    && mkdir -p /out/data \
    && cd "target/$host/release" && cp wego-server wego-bots wego-play /out/

FROM scratch AS bots
COPY --from=build /out/wego-bots /wego-bots
USER 65532:65532
ENTRYPOINT ["/wego-bots"]

FROM scratch AS gateway
COPY --from=build /out/wego-play /wego-play
USER 65532:65532
EXPOSE 8080/tcp 9103/tcp
ENTRYPOINT ["/wego-play", "--listen=0.0.0.0:8080", "--http=0.0.0.0:9103"]

# server/tests/program/image.rs lays its chroot out from this stage.
FROM scratch AS server
COPY --from=build /out/wego-server /wego-server
# For verifying PostgreSQL and identity providers.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV WEGO_DATA_DIR=/data WEGO_HTTP=0.0.0.0:9100 WEGO_ADMIN_LISTEN=0.0.0.0:9101
VOLUME /data
EXPOSE 7777/udp 9100/tcp 9101/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/wego-server", "health"]
ENTRYPOINT ["/wego-server"]
