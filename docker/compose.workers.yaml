# Opens PostgreSQL and Redis to workers on other hosts, on one private address of this host:
#   docker compose -f compose.yaml -f compose.workers.yaml up -d

services:
  postgres:
    ports: ["${PRIVATE_ADDRESS:?see docs/server.md}:5432:5432"]
  redis:
    ports: ["${PRIVATE_ADDRESS:?see docs/server.md}:6379:6379"]
