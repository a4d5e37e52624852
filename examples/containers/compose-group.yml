# QM1 as a replicated group. Clients name 127.0.0.1(1414),127.0.0.1(1415),127.0.0.1(1416).
#   docker build -t tenace . && MQ_APP_PASSWORD=... MQ_ADMIN_PASSWORD=... docker compose -f compose-group.yml up
x-instance: &instance
  image: tenace
  pull_policy: never
  environment:
    MQ_QMGR_NAME: QM1
    MQ_NATIVE_HA: "true"
    MQ_NATIVE_HA_INSTANCE_0_NAME: mq-0
    MQ_NATIVE_HA_INSTANCE_0_REPLICATION_ADDRESS: mq-0(9414)
    MQ_NATIVE_HA_INSTANCE_1_NAME: mq-1
    MQ_NATIVE_HA_INSTANCE_1_REPLICATION_ADDRESS: mq-1(9414)
    MQ_NATIVE_HA_INSTANCE_2_NAME: mq-2
    MQ_NATIVE_HA_INSTANCE_2_REPLICATION_ADDRESS: mq-2(9414)
  secrets: [mqAppPassword, mqAdminPassword]
  depends_on:
    keys:
      condition: service_completed_successfully
  # Only the active instance is ready.
  healthcheck:
    test: [CMD, chkmqhealthy]
  restart: unless-stopped

services:
  # Makes the one certificate with which the instances know each other.
  keys:
    image: tenace
    pull_policy: never
    volumes: ["config:/etc/mqm"]
    entrypoint:
      - sh
      - -euc
      - |
        mkdir -p /etc/mqm/ha/pki/keys/ha && cd /etc/mqm/ha/pki/keys/ha
        test -s tls.crt || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 \
          -subj /CN=QM1 -keyout tls.key -out tls.crt
  mq-0:
    <<: *instance
    hostname: mq-0
    ports: ["127.0.0.1:1414:1414", "127.0.0.1:9443:9443"]
    volumes: ["mq-0:/mnt/mqm", "config:/etc/mqm:ro"]
  mq-1:
    <<: *instance
    hostname: mq-1
    ports: ["127.0.0.1:1415:1414", "127.0.0.1:9444:9443"]
    volumes: ["mq-1:/mnt/mqm", "config:/etc/mqm:ro"]
  mq-2:
    <<: *instance
    hostname: mq-2
    ports: ["127.0.0.1:1416:1414", "127.0.0.1:9445:9443"]
    volumes: ["mq-2:/mnt/mqm", "config:/etc/mqm:ro"]

secrets:
  mqAppPassword:
    environment: MQ_APP_PASSWORD
  mqAdminPassword:
    environment: MQ_ADMIN_PASSWORD

volumes:
  config:
  mq-0:
  mq-1:
  mq-2:
