# The secrets, and any NEARWORD_ settings, come from a .env file; docs/operating.md shows how to make one.
name: nearword

# These take precedence over .env.
x-environment: &environment
  NEARWORD_DATABASE_URL: postgresql://nearword@postgres/nearword
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  NEARWORD_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env, in letters and digits}@redis/0
  NEARWORD_WEBHOOK_URL: ${NEARWORD_WEBHOOK_URL:-}
  NEARWORD_DATA_DIR: /data
  # Workers read untrusted files, and need no keys.
  NEARWORD_WRITE_KEYS: ""
  NEARWORD_READ_KEYS: ""
  NEARWORD_API_KEY: ""

x-nearword: &nearword
  env_file: [{ path: .env, required: false }]
  environment: *environment
  volumes: [data:/data]
  tmpfs: ["/tmp:exec,mode=1777"] # compiled kernels are loaded from here
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  api:
    <<: *nearword
    build: { context: ., dockerfile: app/Dockerfile }
    environment:
      <<: *environment
      NEARWORD_HOST: 0.0.0.0 # inside the container; API_ADDRESS says where it is published
      NEARWORD_PORT: 8000
      NEARWORD_WRITE_KEYS: ${NEARWORD_WRITE_KEYS:?set it in .env}
      NEARWORD_READ_KEYS: ${NEARWORD_READ_KEYS:-}
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]

  worker:
    <<: *nearword
    build: { context: ., dockerfile: worker/Dockerfile, args: { PACKAGE: . } }
    command: [worker, --queue, cpu]

  gpu-worker:
    <<: *nearword
    profiles: [gpu]
    build: { context: ., dockerfile: worker/Dockerfile }
    command: [worker, --queue, gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: nearword
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nearword]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # It holds only hints, so it needs no volume.
  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env, in letters and digits}"]
    restart: unless-stopped

volumes:
  data:
  postgres:
