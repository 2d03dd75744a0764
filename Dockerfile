# Any image will do that has Go in /usr/local/go, and CA certificates where Debian keeps them.
ARG BUILDER=docker.io/library/golang:1.26

FROM ${BUILDER} AS build
# WORKDIR makes the empty data directory, so the build needs no shell.
WORKDIR /out/data
WORKDIR /src
COPY . .
ENV CGO_ENABLED=0
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["/usr/local/go/bin/go", "build", "-trimpath", "-ldflags=-s -w", "-o", "/out/qaloop", "./cmd/qaloop"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/qaloop /qaloop
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV QALOOP_LISTEN=:8080 QALOOP_DATABASE=/data/qaloop.db
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["/qaloop", "serve", "health"]
ENTRYPOINT ["/qaloop"]
CMD ["serve"]
