# Any Debian image with Python 3.11 or newer and its venv module will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# pyhdf has no wheel for ARM, so there it is compiled.
RUN [ "$(uname -m)" = x86_64 ] || (apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev libhdf4-dev)
RUN python3 -m venv /tools && /tools/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/wolfcast UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON=python3
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /tools/bin/uv sync --frozen --no-dev --all-extras --no-install-project
COPY . .
RUN /tools/bin/uv sync --frozen --no-dev --all-extras --no-editable

FROM ${BASE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
        $([ "$(uname -m)" = x86_64 ] || echo libhdf4-0) \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 wolfcast
COPY --from=build /opt/wolfcast /opt/wolfcast
# The cache is writable, so that a machine with another kind of processor can compile its own.
ENV PATH=/opt/wolfcast/bin:$PATH NUMBA_CACHE_DIR=/home/wolfcast/kernels
USER 10001
WORKDIR /home/wolfcast
RUN python -m wolfcast_worker.fitting.warmup
EXPOSE 8000
CMD ["wolfcast", "serve", "--host", "0.0.0.0"]
