FROM python:3.11-slim-bookworm

# OpenMP, for the compiled loops.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src && useradd --create-home shelfsort

USER shelfsort
ENV SHELFSORT_HOME=/home/shelfsort/data \
    AIRFLOW_HOME=/home/shelfsort/data/airflow \
    HF_HOME=/home/shelfsort/data/models \
    AIRFLOW__CORE__DAGS_FOLDER=/usr/local/lib/python3.11/site-packages/shelfsort/dags
RUN mkdir -p "$AIRFLOW_HOME"
