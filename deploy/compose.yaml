# Two replicas on one PostgreSQL. docs/deployment.md says how to make .env and secrets/.
name: chain-reaction

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Whoever can read secrets/key.pem.
  user: ${RUN_AS:?set RUN_AS in .env, as UID:GID}
  read_only: true
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  networks: [default, database]
  # The folder and not its files, or a file that is replaced would not be seen to change.
  volumes: ["./secrets:/secrets:ro"]
  environment:
    CHAIN_REACTION_DB: postgres://games:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/games?sslmode=disable
    CHAIN_REACTION_KEYS: /secrets/keys.txt
    CHAIN_REACTION_TLS_CERT: /secrets/cert.pem
    CHAIN_REACTION_TLS_KEY: /secrets/key.pem
    # Not published: only containers on these networks reach it.
    CHAIN_REACTION_METRICS_LISTEN: 0.0.0.0:9090
    CHAIN_REACTION_KEEP_ABANDONED: 30d
    CHAIN_REACTION_MAX_CALLS_PER_SECOND: 2000
    CHAIN_REACTION_MAX_CALLS_PER_CALLER: 512
    CHAIN_REACTION_MAX_STREAMS_PER_CALLER: 1000

services:
  replica-1:
    <<: *replica
    ports: ["50051:50051"]

  replica-2:
    <<: *replica
    ports: ["50052:50051"]

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: games
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on the socket file.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=games"]
      interval: 2s
      retries: 30

networks:
  database:
    internal: true

volumes:
  postgres:
