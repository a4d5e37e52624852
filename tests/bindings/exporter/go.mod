module exporter

go 1.24.0

require github.com/ibm-messaging/mq-metric-samples/v5 v5.7.1
