# From the repository's root: docker build -f deploy/Dockerfile -t chain-reaction .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
COPY proto proto
COPY src src
COPY clients/web/dist clients/web/dist
RUN cargo build --release --locked

FROM debian:bookworm-slim
# For TLS to PostgreSQL, and for the client commands.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/chain-reaction /usr/local/bin/
RUN install -d -o 10001 -g 10001 /data
USER 10001:10001
# It refuses to start until CHAIN_REACTION_KEYS or CHAIN_REACTION_ANONYMOUS_ROLE says whom to let in.
ENV CHAIN_REACTION_LISTEN=0.0.0.0:50051 \
    CHAIN_REACTION_DB=/data/games.db \
    CHAIN_REACTION_LOG_FORMAT=json
VOLUME /data
EXPOSE 50051
ENTRYPOINT ["chain-reaction"]
CMD ["serve"]
