# Needs a file named .env beside it, with three secrets: see docs/operating.md. Any other setting may go there too.
name: sojourn

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  env_file: .env
  environment:
    SOJOURN_DATABASE_URL: postgresql://sojourn:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/sojourn
    SOJOURN_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    SOJOURN_SECRET_KEY: ${SOJOURN_SECRET_KEY:?set it in .env}
    SOJOURN_HOST: 0.0.0.0
    SOJOURN_PORT: 8000
  volumes:
    - files:/var/lib/sojourn
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-check: &check
  interval: 60s
  timeout: 20s
  start_period: 5m
  start_interval: 3s

services:
  web:
    <<: *app
    command: [sojourn, web]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *check
      test: [CMD, sojourn, health]

  live:
    <<: *app
    command: [sojourn, worker, live]
    healthcheck:
      <<: *check
      test: [CMD, sojourn, health, live]

  bulk:
    <<: *app
    command: [sojourn, worker, bulk]
    healthcheck:
      <<: *check
      test: [CMD, sojourn, health, bulk]

  postgres:
    image: postgis/postgis:18-3.6
    user: postgres
    restart: unless-stopped
    shm_size: 256m
    # By default PostgreSQL logs failed statements and rows, and those hold positions.
    command: [postgres, --log_min_messages=fatal, --log_min_error_statement=panic, --log_error_verbosity=terse,
              --jit=off, --random_page_cost=1.1, --max_wal_size=2GB]
    environment:
      POSTGRES_USER: sojourn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sojourn]

  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    # Redis holds only wake-ups and caches, so it keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -e, ping]

volumes:
  database:
  files:
