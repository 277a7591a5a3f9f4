# docs/install.md says how to run this image.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
# Empty, the version comes from git.
ARG VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    packaging/build /out

# The same Debian release as above, since the binary needs the glibc that it was linked with.
FROM debian:bookworm-slim
# A new volume takes its owner from this directory.
RUN groupadd --gid 5454 aurora-sql \
    && useradd --uid 5454 --gid 5454 --home-dir /var/lib/aurora-sql --no-create-home --shell /usr/sbin/nologin aurora-sql \
    && install --directory --owner aurora-sql --group aurora-sql --mode 700 /var/lib/aurora-sql
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/THIRD-PARTY-NOTICES /usr/share/doc/aurora-sql/
COPY --from=build /out/aurora-sql /usr/local/bin/

# A published port cannot reach the container's loopback. On these addresses the server refuses to start
# until it has a password, so the first run needs AURORA_PASSWORD.
ENV AURORA_DATA=/var/lib/aurora-sql \
    AURORA_LISTEN=0.0.0.0:5454 \
    AURORA_HTTP=0.0.0.0:8454
USER 5454:5454
VOLUME /var/lib/aurora-sql
EXPOSE 5454 8454
ENTRYPOINT ["aurora-sql"]
CMD ["serve"]
