# The SQLite driver is C, so both stages must be the same Debian release: the
# binary links against its C library.
FROM golang:1.26-bookworm AS build
# Lets go fetch the toolchain that go.mod asks for, should the image's be older.
ENV GOTOOLCHAIN=auto CGO_ENABLED=1
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=
RUN go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /out/antlion ./cmd/antlion \
    && mkdir -m 700 /out/data

# CA certificates and a C library, but no shell and no package manager.
FROM gcr.io/distroless/base-debian12:nonroot
COPY --from=build /out/antlion /usr/local/bin/antlion
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# Variables rather than flags, so that "docker exec NAME antlion events" finds the data too.
ENV ANTLION_DATA=/data ANTLION_BIND=0.0.0.0
VOLUME /data
# LiteLLM, Agenta, smolagents
EXPOSE 4000 8000 7860
ENTRYPOINT ["/usr/local/bin/antlion"]
CMD ["serve"]
