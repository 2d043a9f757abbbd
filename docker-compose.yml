# Airflow with Celery workers, PostgreSQL and Redis: `make .env && docker compose up -d --build`.
# docs/deployment.md explains it. Every address is written out, because the tests translate them.
name: shelfsort

x-airflow: &airflow
  build:
    context: .
    args: [ENCODER, EXTRAS, PACKAGES]
  init: true
  restart: unless-stopped
  volumes:
    - ./home:/shelfsort:ro
    # Only so that the UI can show the logs of a worker that is gone. No task reads from it.
    - logs:/logs
  # The office's own variables, such as another auth manager's, or connections.
  env_file:
    - {path: airflow.env, required: false}
  environment: &environment
    SHELFSORT_DATABASE_URL: postgresql://shelfsort:${DATABASE_PASSWORD:?run make .env}@postgres:5432/shelfsort
    AIRFLOW__API__BASE_URL: ${BASE_URL:-http://127.0.0.1:${AIRFLOW_PORT:-8080}}
    AIRFLOW__API__INSTANCE_NAME: shelfsort
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run make .env}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run make .env}
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run make .env}@redis:6379/0
    # Tasks are forked from the worker, so each is spared the seconds that this import takes.
    AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"imports": ["shelfsort.services.preload"]}'
    AIRFLOW__CELERY__SYNC_PARALLELISM: "1"
    # A task uses every core that it can see, so add workers rather than slots.
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "1"
    AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "120"
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run make .env}
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "180"
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "300"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://shelfsort:${DATABASE_PASSWORD}@postgres:5432/airflow
    # A shard may wait in the queue for as long as the shards before it take.
    AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT: "3600"
    AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health
  interval: 60s
  timeout: 60s
  start_period: 120s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    stop_grace_period: 2m
    command: >-
      postgres -h 0.0.0.0 -p 5432
      -c shared_buffers=256MB -c max_wal_size=4GB -c max_connections=200 -c random_page_cost=1.1
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
      # As in the embedded server. No new image can change this order and so damage an index.
      POSTGRES_INITDB_ARGS: -E UTF8 --locale=C --lc-ctype=C.UTF-8 --data-checksums
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    healthcheck:
      test: pg_isready -h 127.0.0.1 -p 5432 -U postgres
      interval: 5s
      start_period: 120s

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: redis-server /etc/redis.conf
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    configs:
      - {source: redis, target: /etc/redis.conf}
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli -e -h 127.0.0.1 -p 6379 ping
      interval: 5s
      start_period: 60s

  # Any shelfsort command brings its schema up to date.
  migrate:
    <<: *airflow
    restart: "no"
    command: sh -c 'airflow db migrate && shelfsort sql "SELECT max(release_id) FROM pub.release"'
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command:
      - sh
      - -ec
      - |
        (umask 077 && echo "$$PASSWORDS" > "$$AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE")
        exec airflow api-server --host 0.0.0.0 --port 8080
    environment:
      <<: *environment
      AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin,viewer:viewer
      AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /home/airflow/passwords.json
      PASSWORDS: '{"admin": "${ADMIN_PASSWORD:?run make .env}", "viewer": "${VIEWER_PASSWORD:?run make .env}"}'
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: curl -fsS --noproxy '*' http://127.0.0.1:8080/api/v2/monitor/health

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type DagProcessorJob --local

  scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type SchedulerJob --local

  triggerer:
    <<: *airflow
    command: airflow triggerer --skip-serve-logs
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type TriggererJob --local

  worker:
    <<: *airflow
    command: sh -c 'exec airflow celery worker --skip-serve-logs --celery-hostname "$$HOSTNAME"'
    scale: ${WORKERS:-2}
    # Time to finish the task in hand. One that is cut short runs again.
    stop_grace_period: 10m
    depends_on:
      api-server: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: >-
        CELERY_BROKER_URL="$$AIRFLOW__CELERY__BROKER_URL"
        celery inspect ping --timeout 10 --destination "celery@$$HOSTNAME"

configs:
  # Run once, on an empty volume.
  databases:
    content: |
      CREATE ROLE shelfsort_reader LOGIN PASSWORD '${READER_PASSWORD:?run make .env}';
      CREATE ROLE shelfsort LOGIN PASSWORD '${DATABASE_PASSWORD}' IN ROLE shelfsort_reader;
      CREATE DATABASE shelfsort OWNER shelfsort;
      CREATE DATABASE airflow OWNER shelfsort;
  redis:
    content: |
      bind 0.0.0.0
      port 6379
      requirepass ${REDIS_PASSWORD}
      appendonly yes

volumes:
  logs:
  postgres:
  redis:
