# From the repository's root: docker build -f deploy/Dockerfile -t hiroba:dev .
# `make image` builds the like of it with no engine.

FROM --platform=$BUILDPLATFORM node:22-slim AS page
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
COPY client/js/package.json client/js/
COPY web/package.json web/
RUN npm ci
COPY . .
RUN npm run build

FROM --platform=$BUILDPLATFORM golang:1.26 AS binary
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=page /src/web/dist web/dist
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /hiroba ./cmd/hiroba

FROM scratch
COPY --from=binary /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=binary /hiroba /hiroba
USER 65532:65532
EXPOSE 1883 8080
ENTRYPOINT ["/hiroba"]
