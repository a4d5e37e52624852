# A stand-in for IBM's MQ developer image. docs/install.md lists its settings.
ARG BASE=debian:12-slim
FROM $BASE AS build
COPY . /src
RUN /src/scripts/build && cmake --install /src/build --prefix /opt/tenace --strip

FROM $BASE
RUN apt-get update \
 && apt-get install -y --no-install-recommends libcjose0 libedit2 libev4 libfmt9 libicu72 libisal2 libsodium23 libssl3 zlib1g openssl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1001 --gid 0 --no-create-home --home-dir /mnt/mqm mqm \
 && install -d -o 1001 -g 0 -m 775 /mnt/mqm /etc/mqm
COPY --from=build /opt/tenace /opt/tenace
# Scripts written for IBM's image name /opt/mqm/bin and /opt/mqm/samp/bin.
RUN ln -s tenace /opt/mqm && mkdir /opt/tenace/samp && ln -s ../bin /opt/tenace/samp/bin

ENV PATH=/opt/tenace/bin:$PATH TENACE_HOME=/mnt/mqm/data
USER 1001
EXPOSE 1414 9157 9443
HEALTHCHECK --interval=10s --start-period=60s CMD ["chkmqready"]
ENTRYPOINT ["runmqdevserver"]
