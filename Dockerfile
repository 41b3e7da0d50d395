FROM python:3.11-slim-bookworm AS build
# Without lstm the image is far smaller, and cannot train a retention model.
ARG EXTRAS=s3,lstm
WORKDIR /source
COPY . .
# As constraints, the pins apply without bringing the development tools.
RUN python -m venv /opt/triagem \
    && /opt/triagem/bin/pip install --no-cache-dir --constraint requirements.txt ".[$EXTRAS]"

FROM python:3.11-slim-bookworm
# The fonts draw previews of PDFs that embed none.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr tesseract-ocr-por fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from these folders.
RUN useradd --uid 10001 --create-home triagem \
    && install --directory --owner triagem --group triagem --mode 700 /data /backups
COPY --from=build /opt/triagem /opt/triagem
ENV PATH=/opt/triagem/bin:$PATH PYTHONUNBUFFERED=1 TRIAGEM_DATA_DIR=/data TRIAGEM_BACKUP_DIR=/backups
USER 10001
WORKDIR /home/triagem
VOLUME ["/data", "/backups"]
EXPOSE 8000
# The site's. A worker's container uses `triagem worker --check` instead.
HEALTHCHECK --interval=15s --timeout=10s --start-period=30m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000', timeout=5); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["triagem", "serve", "--host", "0.0.0.0", "--port", "8000"]
