# One queue manager, QM1, on 127.0.0.1:1414, with its console on https://localhost:9443.
#   docker build -t tenace . && MQ_APP_PASSWORD=... MQ_ADMIN_PASSWORD=... docker compose -f compose.yml up
services:
  qm1:
    image: tenace
    pull_policy: never
    environment:
      MQ_QMGR_NAME: QM1
    secrets: [mqAppPassword, mqAdminPassword]
    ports: ["127.0.0.1:1414:1414", "127.0.0.1:9443:9443"]
    volumes: ["qm1:/mnt/mqm"]
    restart: unless-stopped

secrets:
  mqAppPassword:
    environment: MQ_APP_PASSWORD
  mqAdminPassword:
    environment: MQ_ADMIN_PASSWORD

volumes:
  qm1:
