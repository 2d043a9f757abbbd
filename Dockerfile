FROM python:3.11-slim-bookworm

# curl for a health check, OpenMP for the compiled loops.
RUN apt-get update && apt-get install -y --no-install-recommends curl libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
# Our extras, such as "s3,gcs". Without the constraints, pip tries hundreds of versions for "s3".
ARG EXTRAS
RUN pip install --no-cache-dir -c /src/requirements-storage.txt "/src[celery${EXTRAS:+,$EXTRAS}]"
# Others, such as an auth manager's provider. A tested version gives way only if one needs another.
ARG PACKAGES
RUN set -f && if [ -n "$PACKAGES" ]; then pip install --no-cache-dir $PACKAGES && pip check; fi
# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --uid 1000 airflow && install -d -o airflow /logs

USER airflow
WORKDIR /home/airflow
ENV SHELFSORT_HOME=/shelfsort
ENV AIRFLOW_HOME=/home/airflow
ENV AIRFLOW__CORE__DAGS_FOLDER=/usr/local/lib/python3.11/site-packages/shelfsort/dags
# Set here because airflow.env outranks the image, but not docker-compose.yml.
ENV AIRFLOW__CORE__AUTH_MANAGER=shelfsort.plugins.accounts.Accounts
ENV AIRFLOW__LOGGING__BASE_LOG_FOLDER=/logs

# Fetched here, so that every worker has the same bytes and needs no internet. "offline" skips it.
ARG ENCODER
RUN python -c "import os; from clustering.encoders import DEFAULT_MODEL, open_encoder; open_encoder(os.getenv('ENCODER') or DEFAULT_MODEL)"
