#include "admin/command.h"

namespace tenace::admin {

const std::vector<CommandSpec>& command_table() {
  static const std::vector<CommandSpec> table = [] {
    std::vector<CommandSpec> all;
    add_object_commands(all);
    add_channel_commands(all);
    add_listener_commands(all);
    add_channel_status_command(all);
    add_queue_status_command(all);
    add_queue_manager_status_commands(all);
    add_connection_commands(all);
    add_topic_commands(all);
    add_channel_rule_commands(all);
    add_authority_commands(all);
    add_monitoring_commands(all);
    add_cluster_commands(all);
    add_cluster_displays(all);
    add_dump_command(all);
    add_unbuilt_commands(all);
    return all;
  }();
  return table;
}

}  // namespace tenace::admin
