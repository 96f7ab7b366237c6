# A worker. Build it from the repository's root: docker build -f worker/Dockerfile -t nearword-worker .
# BASE is any Debian image whose python3 is 3.11 to 3.14 and has venv and, for a GPU, its headers.
ARG BASE=docker.io/library/python:3.11-slim-bookworm
FROM $BASE

# torch's wheels bring the CUDA libraries, which weigh gigabytes. `--build-arg PACKAGE=.` leaves them out.
ARG PACKAGE=.[gpu]
# Triton compiles its launcher with a C compiler when it first runs.
RUN case "$PACKAGE" in *gpu*) \
    apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*; esac

RUN python3 -m venv /opt/nearword
ENV PATH=/opt/nearword/bin:$PATH
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY nearword nearword
COPY app app
COPY worker worker
RUN pip install --no-cache-dir -c constraints.txt "$PACKAGE"
RUN python -P -m nearword_worker.precompile

RUN useradd --uid 10001 --user-group --home-dir /tmp nearword && install -d -m 700 -o nearword /data
USER 10001:10001
WORKDIR /data
ENV NEARWORD_DATA_DIR=/data NUMBA_CACHE_DIR=/tmp/numba TRITON_CACHE_DIR=/tmp/triton
# GKE mounts NVIDIA's driver here, and does not add it to the path.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
ENTRYPOINT ["nearword"]
CMD ["worker"]
