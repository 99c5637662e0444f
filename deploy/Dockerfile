# Build from the top of the checkout: docker build -f deploy/Dockerfile --target centre|agent .
FROM debian:13-slim AS build
COPY deploy/lib /source/deploy/lib
RUN bash -ec 'source /source/deploy/lib/packages.sh; install_quietly "${BUILD_PACKAGES[@]}" file'
COPY . /source
RUN cmake -S /source -B /build -G Ninja && cmake --build /build && cd /build && cpack

FROM debian:13-slim AS agent
COPY --from=build /build/clinicwire-agent_*.deb /packages/
RUN apt-get update && apt-get install -y --no-install-recommends /packages/*.deb && \
    rm -rf /packages /var/lib/apt/lists && install -d -o clinicwire-agent /etc/clinicwire
USER clinicwire-agent
ENTRYPOINT ["clinicwire-agent"]
CMD ["run"]

FROM debian:13-slim AS centre
COPY --from=build /build/clinicwire_*.deb /packages/
RUN apt-get update && apt-get install -y --no-install-recommends /packages/*.deb curl && \
    rm -rf /packages /var/lib/apt/lists
USER clinicwire
ENTRYPOINT ["clinicwire"]
CMD ["run"]
