# A worker. Build it from the repository's root: docker build -f worker/Dockerfile -t nearword-worker .
FROM python:3.11-slim-bookworm

# Triton compiles its launcher with a C compiler when it first runs.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*

# torch's wheels bring the CUDA libraries, which weigh gigabytes. `--build-arg PACKAGE=.` leaves them out.
ARG PACKAGE=.[gpu]
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY nearword nearword
COPY app app
COPY worker worker
RUN pip install --no-cache-dir -c constraints.txt "$PACKAGE"

RUN useradd --uid 10001 --user-group --home-dir /tmp nearword && install -d -m 700 -o nearword /data
USER 10001:10001
WORKDIR /data
ENV NEARWORD_DATA_DIR=/data NUMBA_CACHE_DIR=/tmp/numba TRITON_CACHE_DIR=/tmp/triton
ENTRYPOINT ["nearword"]
CMD ["worker"]
