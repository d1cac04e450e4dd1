# Put POSTGRES_PASSWORD and NIXIE_SECRET in a file named .env beside this one; see docs/deployment.md.
name: nixie

x-nixie: &nixie
  build: .
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    DATABASE_URL: postgres://nixie@postgres:5432/nixie
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    NIXIE_SECRET: ${NIXIE_SECRET:?Set NIXIE_SECRET in .env}
    NIXIE_URL: ${NIXIE_URL:-http://127.0.0.1:3000}
  volumes:
    # Remembers the latest audit checkpoint, out of the database's reach.
    - data:/data

services:
  web:
    <<: *nixie
    command: [serve, --role, web]
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *nixie
    command: [serve, --role, worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: nixie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    healthcheck:
      # By TCP, because the server that sets a new database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nixie]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
  data:
