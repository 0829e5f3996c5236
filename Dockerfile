FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w" -o /out/laya ./cmd/laya \
 && mkdir -p /writable/cache /writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /writable/ /
COPY --from=build /out/laya /src/LICENSE /src/NOTICE /
USER 65532:65532
ENV HOME=/cache HF_HOME=/cache/huggingface LAYA_CACHE=/cache/laya LAYA_HOST=0.0.0.0
VOLUME /cache
EXPOSE 8000
ENTRYPOINT ["/laya"]
