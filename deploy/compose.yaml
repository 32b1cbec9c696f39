# See docs/deployment.md. Secrets come from .env, which make-secrets.sh writes; other settings from settings.env.
name: memplatform

x-memplatform: &memplatform
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: settings.env
      required: false
  environment:
    DATABASE_URL: postgres://memplatform:${DATABASE_PASSWORD:?run make-secrets.sh}@postgres/memplatform
    BROKER_URL: redis://:${BROKER_PASSWORD:?run make-secrets.sh}@valkey:6379/0
    MEMPLATFORM_SECRET_KEY: ${MEMPLATFORM_SECRET_KEY:?run make-secrets.sh}
    MEMPLATFORM_FINGERPRINT_KEY: ${MEMPLATFORM_FINGERPRINT_KEY:?run make-secrets.sh}
    MEMPLATFORM_ERASURE_LEDGER: /var/lib/memplatform/erasures.jsonl
    MEMPLATFORM_LOG_FORMAT: json
  volumes:
    - models:/var/cache/memplatform
    - ledger:/var/lib/memplatform
  depends_on:
    migrate:
      condition: service_completed_successfully
    valkey:
      condition: service_healthy

# The image has no curl, and urllib would follow a proxy that settings.env names.
x-probe: &probe |
  import http.client, sys
  server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=15)
  server.request("GET", sys.argv[2])
  sys.exit(server.getresponse().status != 200)

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    command:
      - postgres
      - --max_connections=250
      - --shared_buffers=256MB
      - --work_mem=16MB
      - --random_page_cost=1.1
      - --jit=off
      # Statements, errors and their details quote users' content.
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-secrets.sh}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?run make-secrets.sh}
    volumes:
      - postgres:/var/lib/postgresql
      - ./init-database.sql:/docker-entrypoint-initdb.d/init-database.sql:ro
    healthcheck:
      # Over TCP, which stays closed until the init script has run.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1]
      interval: 5s
      start_period: 1m

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Nothing is kept on disk: the database records the work owed.
    command: [valkey-server, --save, "", --requirepass, "${BROKER_PASSWORD:?run make-secrets.sh}"]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?run make-secrets.sh}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *memplatform
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  serve:
    <<: *memplatform
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      # The first start fetches the model.
      test: [CMD, python, -c, *probe, "8000", /readyz/web]
      interval: 10s
      start_period: 10m

  worker:
    <<: *memplatform
    command: [worker, --health-port, "8001"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, python, -c, *probe, "8001", /healthz]
      interval: 30s
      start_period: 1m

  beat:
    <<: *memplatform
    command: [beat]

volumes:
  postgres:
  models:
  ledger:
