# Build from the top of the checkout: docker build -f deploy/Dockerfile --target centre|agent .
FROM debian:13-slim AS build
COPY deploy/lib /source/deploy/lib
RUN bash -ec 'source /source/deploy/lib/packages.sh; install_quietly "${BUILD_PACKAGES[@]}" file'
COPY . /source
RUN cmake -S /source -B /build -G Ninja && cmake --build /build && cd /build && cpack

FROM debian:13-slim AS agent
RUN --mount=type=bind,from=build,source=/build,target=/build \
    apt-get update && apt-get install -y --no-install-recommends /build/clinicwire-agent_*.deb && \
    rm -rf /var/lib/apt/lists && install -d -o clinicwire-agent /etc/clinicwire
USER clinicwire-agent
ENTRYPOINT ["clinicwire-agent"]
CMD ["run"]

FROM debian:13-slim AS centre
RUN --mount=type=bind,from=build,source=/build,target=/build \
    apt-get update && apt-get install -y --no-install-recommends /build/clinicwire_*.deb curl && \
    rm -rf /var/lib/apt/lists
USER clinicwire
ENTRYPOINT ["clinicwire"]
CMD ["run"]
