# From the repository's root:
#   docker build -f deploy/Dockerfile --target stream -t setphrase:stream .
#   docker build -f deploy/Dockerfile --target train -t setphrase:train .
FROM python:3.11-slim AS base
RUN useradd --create-home --uid 1000 setphrase \
    && install -d -o setphrase /data \
    && pip install --no-cache-dir uv
# Kernels are compiled for the processor that they meet, and kept where the user can write.
ENV NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /data

# Labels, counts and ingests. No torch.
FROM base AS stream
RUN --mount=target=/source,rw uv pip install --system --constraints /source/constraints.txt /source
USER 1000
ENTRYPOINT ["setphrase"]

# Every Ray node, and refresh.
FROM base AS train
# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source,rw uv pip install --system --torch-backend cpu \
    --constraints /source/constraints.txt "/source[cluster,train]"
USER 1000
# With these, Ray reports to nobody and asks no cloud's metadata service where it is.
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled:// RAY_AUTH_MODE=token
RUN echo '{}' > /home/setphrase/ray_bootstrap_config.yaml
