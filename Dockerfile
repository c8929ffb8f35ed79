FROM python:3.11-slim-trixie

# For backup and restore. The client must be no older than the server in docker-compose.yml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[text]" && rm -rf /src

RUN useradd --create-home --uid 1000 swaylab \
    && install --directory --owner swaylab --mode 700 /data /backups
USER swaylab
WORKDIR /home/swaylab
ENV SWAYLAB_DATA_DIR=/data PYTHONUNBUFFERED=1

EXPOSE 8000
CMD ["swaylab", "serve", "--host", "0.0.0.0"]
