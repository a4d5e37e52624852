// workload BROKER WORKLOAD PORT MILLISECONDS BYTES CONNECTIONS [COUNT [ROUND]]: one measurement, as JSON.
#include <cstdio>

#include "support.h"
#include "workloads.h"

int main(int argc, char** argv) {
  using namespace tenace::bench;
  const std::map<std::string, Broker> brokers = {{"tenace", tenace_broker()},
                                                 {"valkey", valkey_broker()},
                                                 {"rabbitmq", rabbitmq_broker()},
                                                 {"activemq", activemq_broker()},
                                                 {"nats", nats_broker()}};
  const std::map<std::string, Figures (*)(const Run&)> workloads = {
      {"W1", lone_producer},
      {"W2", producers_and_consumers},
      {"W3", stream},
      {"W4", request_and_reply},
      {"W6", [](const Run& run) { return round_trips(run, true); }},
      {"W6-non-persistent", [](const Run& run) { return round_trips(run, false); }},
      {"W10", fan_out},
      {"fill", fill},
      {"first", first_receive},
      {"gap", longest_gap},
      {"load", load},
      {"probe", probe},
      {"floor", disk_floor}};
  require(argc > 6 && brokers.contains(argv[1]) && workloads.contains(argv[2]),
          "run this through scripts/bench");
  const Run run{brokers.at(argv[1]),
                static_cast<int>(number_argument(argc, argv, 3, 0)),
                static_cast<double>(number_argument(argc, argv, 4, 0)) / 1000,
                number_argument(argc, argv, 5, 0),
                number_argument(argc, argv, 6, 0),
                number_argument(argc, argv, 7, 0),
                number_argument(argc, argv, 8, 0)};
  std::string members;
  for (const auto& [name, value] : workloads.at(argv[2])(run)) {
    members += (members.empty() ? "\"" : ", \"") + name + "\": " + std::to_string(value);
  }
  std::printf("{%s}\n", members.c_str());
}
