# Set ORALSITE_URL, ORALSITE_SECRET_KEY and POSTGRES_PASSWORD (letters and digits) in a .env beside this file.
name: oralsite

x-oralsite: &oralsite
  build: .
  restart: unless-stopped
  environment:
    ORALSITE_URL: ${ORALSITE_URL:?}
    ORALSITE_SECRET_KEY: ${ORALSITE_SECRET_KEY:?}
    DATABASE_URL: postgres://oralsite:${POSTGRES_PASSWORD:?}@database/oralsite
    REDIS_URL: redis://redis:6379/0
  volumes: ["files:/files", "data:/data"]
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *oralsite
    command: serve --bind 0.0.0.0:8000
  worker:
    <<: *oralsite
    command: worker
    # With NVIDIA's container toolkit, add: gpus: all
  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      ORALSITE_URL: ${ORALSITE_URL:?}
      ORALSITE_UPSTREAM: web:8000
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: oralsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -U oralsite
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes: { files: {}, data: {}, database: {}, certificates: {} }
