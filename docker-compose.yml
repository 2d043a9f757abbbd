# PostgreSQL and Airflow's services on one machine. `make .env` generates the secrets.
name: shelfsort

x-airflow: &airflow
  build: .
  restart: unless-stopped
  volumes:
    - home:/home/shelfsort/data
    - ./inbox:/inbox:ro
  environment:
    SHELFSORT_DATABASE_URL: postgresql://shelfsort:${POSTGRES_PASSWORD:?run make .env}@postgres/shelfsort
    SHELFSORT_INBOX: /inbox
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://shelfsort:${POSTGRES_PASSWORD}@postgres/airflow
    AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run make .env}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run make .env}
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__PARALLELISM: "3"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /home/shelfsort/data/airflow/passwords.json
    ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run make .env}
  depends_on:
    migrate:
      condition: service_completed_successfully

configs:
  airflow-database:
    content: CREATE DATABASE airflow;

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: shelfsort
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    configs:
      - source: airflow-database
        target: /docker-entrypoint-initdb.d/airflow.sql
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:5432:5432
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, shelfsort]
      interval: 5s
      retries: 20

  migrate:
    <<: *airflow
    restart: "no"
    command:
      - sh
      - -ec
      - |
        umask 077
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > "$$AIRFLOW_HOME/passwords.json"
        airflow db migrate
        shelfsort status
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    command: airflow api-server
    ports:
      - 127.0.0.1:8080:8080

  dag-processor:
    <<: *airflow
    command: airflow dag-processor

  scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs

  triggerer:
    <<: *airflow
    command: airflow triggerer --skip-serve-logs

volumes:
  home:
  postgres:
