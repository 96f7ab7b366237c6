# The API. Build it from the repository's root: docker build -f app/Dockerfile -t nearword-api .
# BASE is any Debian image whose python3 is 3.11 to 3.14 and has venv.
ARG BASE=docker.io/library/python:3.11-slim-bookworm
FROM $BASE

RUN python3 -m venv /opt/nearword
ENV PATH=/opt/nearword/bin:$PATH
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY nearword nearword
COPY app app
COPY worker worker
RUN pip install --no-cache-dir -c constraints.txt .
RUN python -P -m nearword_worker.precompile

RUN useradd --uid 10001 --user-group --home-dir /tmp nearword && install -d -m 700 -o nearword /data
USER 10001:10001
WORKDIR /data
ENV NEARWORD_DATA_DIR=/data NEARWORD_HOST=0.0.0.0 NEARWORD_PORT=8000 NUMBA_CACHE_DIR=/tmp/numba
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$NEARWORD_PORT/ready')"
ENTRYPOINT ["nearword"]
CMD ["serve"]
