ARG GO_IMAGE=golang:1.26
ARG JDK_IMAGE=eclipse-temurin:17-jdk

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ENV CGO_ENABLED=0
RUN ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "/kmp-test", "./cmd/action"]

# For every command that starts Gradle or needs git: docker build --target jdk .
FROM ${JDK_IMAGE} AS jdk
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*'
COPY --from=build /kmp-test /usr/local/bin/kmp-test
WORKDIR /work
ENTRYPOINT ["kmp-test"]

# For merge without a plan, and publish. It has no git, and so measures no changed lines.
FROM scratch AS small
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /kmp-test /kmp-test
WORKDIR /work
ENTRYPOINT ["/kmp-test"]
