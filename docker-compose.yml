# Temporal on Postgres, with its Web UI, and a database for Bishop's record. docs/team.md says how to use it.
# Temporal has no password here, so every port is published on loopback only.
name: bishop

x-password: &password ${BISHOP_POSTGRES_PASSWORD:-bishop}

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: bishop
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: bishop
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bishop]
      interval: 2s
      retries: 60

  # Each of these commands is safe to run again, as they will be on every `up`.
  schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user bishop --database $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema --schema-dir /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: bishop
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    configs:
      - source: dynamic-config
        target: /etc/temporal/dynamic-config.yaml
    ports: ["127.0.0.1:7233:7233"]

  namespace:
    image: temporalio/admin-tools:1.31.0
    depends_on: [temporal]
    restart: on-failure
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 3650d
        temporal operator search-attribute create --name BishopState --type Keyword --name BishopRepository --type Keyword

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]

configs:
  dynamic-config:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxPollRPS: [{ value: 1000 }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]

volumes:
  postgres:
