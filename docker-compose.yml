# Copy .env.example to .env and fill it in, then: docker compose up --build --detach
# docs/operator/deployment.md has the rest.
name: triagem

x-environment: &environment
  TRIAGEM_URL: ${TRIAGEM_URL:?Set it in .env, as in .env.example}
  # A proxy on the host arrives from the gateway of Docker's network.
  TRIAGEM_PROXIES: ${TRIAGEM_PROXIES:-172.16.0.0/12,192.168.0.0/16}
  TRIAGEM_DATA_DIR: /data
  TRIAGEM_BACKUP_DIR: /backups
  DATABASE_URL: postgres://triagem@postgres:5432/triagem
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, as in .env.example}
  REDIS_URL: redis://redis:6379/0

# Without this, Docker keeps every line that a container has ever written.
x-logging: &logging
  driver: json-file
  options: { max-size: 10m, max-file: "5" }

x-triagem: &triagem
  build: .
  env_file: .env
  volumes: [data:/data, backups:/backups]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  logging: *logging

x-worker: &worker
  <<: *triagem
  stop_grace_period: 4m # A worker finishes the job in hand, and recognising a scan may take 210 s.
  environment:
    <<: *environment
    TRIAGEM_MIGRATE: "off" # Only the site backs up and migrates.
  depends_on:
    site: { condition: service_healthy }

x-worker-health: &worker-health
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  site:
    <<: *triagem
    command: [triagem, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    environment: *environment
    ports: ["${TRIAGEM_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1:8000', timeout=5); c.request('GET', '/healthz'); assert c.getresponse().status == 200
      interval: 15s
      timeout: 10s
      start_period: 30m # An upgrade's backup comes first.

  worker-read:
    <<: *worker
    command: [triagem, worker, read]
    deploy:
      replicas: ${TRIAGEM_READ_WORKERS:-2}
    healthcheck:
      <<: *worker-health
      test: [CMD, triagem, worker, --check, read]

  worker-ocr:
    <<: *worker
    command: [triagem, worker, ocr]
    healthcheck:
      <<: *worker-health
      test: [CMD, triagem, worker, --check, ocr]

  worker-train:
    <<: *worker
    command: [triagem, worker, train]
    healthcheck:
      <<: *worker-health
      test: [CMD, triagem, worker, --check, train]

  worker-notify:
    <<: *worker
    command: [triagem, worker, notify]
    healthcheck:
      <<: *worker-health
      test: [CMD, triagem, worker, --check, notify]

  postgres:
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: triagem
      POSTGRES_DB: triagem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, as in .env.example}
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 256mb
    logging: *logging
    restart: unless-stopped
    healthcheck:
      # Over TCP, which is closed while the image creates the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, triagem]
      interval: 5s
      timeout: 5s
      start_period: 60s

  redis:
    image: redis:7-bookworm
    # It only wakes workers, so it keeps nothing on disk.
    command: [redis-server, --port, "6379", --save, "", --appendonly, "no"]
    logging: *logging
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s
      timeout: 5s

volumes:
  data:
  backups:
  postgres:
