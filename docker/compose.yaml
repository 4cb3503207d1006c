# A team's server. docs/server.md says how to write the .env file that holds its secrets.

x-settings: &settings
  DATABASE_URL: postgres://fuzzyweb:${POSTGRES_PASSWORD:?see docs/server.md}@postgres:5432/fuzzyweb
  REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/server.md}@redis:6379/0
  # Passed on from .env where it has them.
  FUZZYWEB_HEARTBEAT_SECONDS:
  FUZZYWEB_LOG_LEVEL:
  FUZZYWEB_MAX_CELLS:
  FUZZYWEB_MAX_CLASSES:
  FUZZYWEB_MAX_COLUMNS:
  FUZZYWEB_MAX_MEGABYTES:
  FUZZYWEB_MAX_ROWS:
  FUZZYWEB_RUN_MEGABYTES:
  FUZZYWEB_RUN_SECONDS:
  FUZZYWEB_TIME_ZONE:
  FUZZYWEB_WORKERS:

x-fuzzyweb: &fuzzyweb
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  environment: *settings
  # The web service migrates the database before it answers.
  depends_on:
    web: { condition: service_healthy }

services:
  web:
    <<: *fuzzyweb
    command: [fuzzyweb, serve, --only, web, --host, 0.0.0.0]
    environment:
      <<: *settings
      FUZZYWEB_HSTS_SECONDS:
      FUZZYWEB_SECRET_KEY: ${FUZZYWEB_SECRET_KEY:?see docs/server.md}
      FUZZYWEB_URL: ${FUZZYWEB_URL:-http://localhost:8000}
    ports: ["${FUZZYWEB_LISTEN:-127.0.0.1:8000}:8000"]
    volumes: ["fuzzyweb-home:/data"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 5s
      start_period: 5m

  worker:
    <<: *fuzzyweb
    command: [fuzzyweb, serve, --only, worker]
    healthcheck:
      test:
        - CMD
        - fuzzyweb
        - manage
        - shell
        - --command
        - import socket; exit(not Worker.objects.alive().filter(host=socket.gethostname()))
      interval: 1m
      start_period: 1m

  sweep:
    <<: *fuzzyweb
    command: [fuzzyweb, serve, --only, sweep]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: fuzzyweb
      POSTGRES_DB: fuzzyweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/server.md}
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    volumes: ["fuzzyweb-database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, fuzzyweb]
      interval: 5s
      start_period: 1m

  # Redis saves nothing: the database holds the truth, and the sweep sends lost messages again.
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/server.md}
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", -e, ping]
      interval: 5s

volumes:
  fuzzyweb-database:
  fuzzyweb-home:
