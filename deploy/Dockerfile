# From the top of the repository: docker build --file deploy/Dockerfile --tag uptake:0.1.0 .
ARG PYTHON=3.11

# The full image has the C++ compiler that hnswlib needs.
FROM python:${PYTHON}-bookworm AS build
# Otherwise hnswlib is compiled for this machine's CPU, and crashes on an older one.
ENV HNSWLIB_NO_NATIVE=1
WORKDIR /source
COPY . .
RUN --mount=type=cache,id=uptake-pip,target=/root/.cache/pip \
    python -m venv /opt/uptake && /opt/uptake/bin/pip install -c constraints.txt .

FROM python:${PYTHON}-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /var/lib/uptake --create-home uptake
COPY --from=build /opt/uptake /opt/uptake
# numba compiles for the CPU that it runs on, so its cache is filled at the first start and kept beside the state.
ENV PATH=/opt/uptake/bin:$PATH \
    NUMBA_CACHE_DIR=/var/lib/uptake/numba \
    UPTAKE_HOST=0.0.0.0
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
WORKDIR /var/lib/uptake
VOLUME /var/lib/uptake
EXPOSE 9464
ENTRYPOINT ["uptake"]
CMD ["run"]
