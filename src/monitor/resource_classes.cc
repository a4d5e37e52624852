#include "monitor/resource_classes.h"

namespace tenace::monitor {
namespace {

using namespace counts;
using R = const Reading&;

constexpr int32_t kUnit = MQIAMO_MONITOR_UNIT, kDelta = MQIAMO_MONITOR_DELTA,
                  kPercent = MQIAMO_MONITOR_PERCENT, kMegabytes = MQIAMO_MONITOR_MB,
                  kMicroseconds = MQIAMO_MONITOR_MICROSEC, kHundredths = MQIAMO_MONITOR_HUNDREDTHS;

constexpr int64_t share(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0
                    : static_cast<int64_t>(static_cast<double>(part) * kPercent / static_cast<double>(whole));
}
constexpr int64_t mean(uint64_t total, uint64_t count) {
  return count == 0 ? 0 : static_cast<int64_t>(total / count);
}
constexpr int64_t megabytes(uint64_t bytes) { return static_cast<int64_t>(bytes >> 20); }

template <Count kCount, Count kPart = Count{}>
constexpr Element rise(std::string_view label) {
  return {label, kDelta, [](R r) -> int64_t { return r.tally.sum(kCount) - r.tally.sum(kPart); }};
}
// Of one persistence.
template <size_t kIndex, Count kCount, Count kPart = Count{}>
constexpr Element rise_of(std::string_view label) {
  return rise < one_of(kCount, kIndex), kPart.width == 0 ? Count{} : one_of(kPart, kIndex) > (label);
}

template <uint64_t HostFigures::* kTime>
int64_t processor_share(R r) {
  return share(r.host.*kTime - r.host_before.*kTime, r.host.all_us - r.host_before.all_us);
}

constexpr Element kSystemProcessor[] = {
    {"User CPU time percentage", kPercent, processor_share<&HostFigures::user_us>},
    {"System CPU time percentage", kPercent, processor_share<&HostFigures::system_us>},
    {"CPU load - one minute average", kHundredths, [](R r) { return r.host.load_hundredths[0]; }},
    {"CPU load - five minute average", kHundredths, [](R r) { return r.host.load_hundredths[1]; }},
    {"CPU load - fifteen minute average", kHundredths, [](R r) { return r.host.load_hundredths[2]; }},
    {"RAM free percentage", kPercent,
     [](R r) { return share(r.host.free_memory_bytes, r.host.memory_bytes); }},
    {"RAM total bytes", kMegabytes, [](R r) { return megabytes(r.host.memory_bytes); }},
};
constexpr Element kOwnProcessor[] = {
    {"User CPU time - percentage estimate for queue manager", kPercent,
     processor_share<&HostFigures::own_user_us>},
    {"System CPU time - percentage estimate for queue manager", kPercent,
     processor_share<&HostFigures::own_system_us>},
    {"RAM total bytes - estimate for queue manager", kMegabytes,
     [](R r) { return megabytes(r.host.own_memory_bytes); }},
};

constexpr Element kErrorsDisk[] = {
    {"MQ errors file system - bytes in use", kMegabytes,
     [](R r) { return megabytes(r.host.errors.used_bytes); }},
    {"MQ errors file system - free space", kPercent,
     [](R r) { return share(r.host.errors.free_bytes, r.host.errors.bytes); }},
};
constexpr Element kOwnDisk[] = {
    {"Queue Manager file system - bytes in use", kMegabytes,
     [](R r) { return megabytes(r.host.store.used_bytes); }},
    {"Queue Manager file system - free space", kPercent,
     [](R r) { return share(r.host.store.free_bytes, r.host.store.bytes); }},
};

uint64_t bytes_written(R r) { return r.store.log_bytes_written - r.store_before.log_bytes_written; }
uint64_t syncs(R r) { return r.store.log_syncs - r.store_before.log_syncs; }

constexpr Element kLog[] = {
    {"Log - bytes in use", kUnit, [](R r) -> int64_t { return r.store.log_bytes; }},
    {"Log file system - bytes in use", kUnit, [](R r) -> int64_t { return r.host.store.used_bytes; }},
    {"Log file system - bytes max", kUnit, [](R r) -> int64_t { return r.host.store.bytes; }},
    {"Log file system - free space", kPercent,
     [](R r) { return share(r.host.store.free_bytes, r.host.store.bytes); }},
    {"Log - physical bytes written", kDelta, [](R r) -> int64_t { return bytes_written(r); }},
    {"Log - write latency", kMicroseconds,
     [](R r) {
       return mean(r.store.sync_latency.total_us - r.store_before.sync_latency.total_us, syncs(r));
     }},
    {"Log - write size", kUnit, [](R r) { return mean(bytes_written(r), syncs(r)); }},
};

constexpr Element kConnectCalls[] = {
    rise<kConnects>("MQCONN/MQCONNX count"),
    rise<kFailedConnects>("Failed MQCONN/MQCONNX count"),
    {"Concurrent connections - high water mark", kUnit, [](R r) -> int64_t { return r.connections.high; }},
    rise<kDisconnects>("MQDISC count"),
};
constexpr Element kOpenCalls[] = {
    rise<object_calls(kOpen, false)>("MQOPEN count"),
    rise<object_calls(kOpen, true)>("Failed MQOPEN count"),
    rise<object_calls(kClose, false)>("MQCLOSE count"),
    rise<object_calls(kClose, true)>("Failed MQCLOSE count"),
};
constexpr Element kAttributeCalls[] = {
    rise<object_calls(kInquire, false)>("MQINQ count"),
    rise<object_calls(kInquire, true)>("Failed MQINQ count"),
    rise<object_calls(kSet, false)>("MQSET count"),
    rise<object_calls(kSet, true)>("Failed MQSET count"),
};
constexpr Element kPutCalls[] = {
    rise<kPuts>("Interval total MQPUT/MQPUT1 count"),
    rise<kPutBytes>("Interval total MQPUT/MQPUT1 byte count"),
    rise_of<0, kPuts, kPut1s>("Non-persistent message MQPUT count"),
    rise_of<1, kPuts, kPut1s>("Persistent message MQPUT count"),
    rise<kFailedPuts>("Failed MQPUT count"),
    rise_of<0, kPut1s>("Non-persistent message MQPUT1 count"),
    rise_of<1, kPut1s>("Persistent message MQPUT1 count"),
    rise<kFailedPut1s>("Failed MQPUT1 count"),
    rise_of<0, kPutBytes>("Put non-persistent messages - byte count"),
    rise_of<1, kPutBytes>("Put persistent messages - byte count"),
};
constexpr Element kGetCalls[] = {
    rise<kGets>("Interval total destructive get- count"),
    rise<kGetBytes>("Interval total destructive get - byte count"),
    rise_of<0, kGets>("Non-persistent message destructive get - count"),
    rise_of<1, kGets>("Persistent message destructive get - count"),
    rise<kFailedGets>("Failed MQGET - count"),
    rise_of<0, kGetBytes>("Got non-persistent messages - byte count"),
    rise_of<1, kGetBytes>("Got persistent messages - byte count"),
    rise_of<0, kBrowses>("Non-persistent message browse - count"),
    rise_of<1, kBrowses>("Persistent message browse - count"),
    rise<kFailedBrowses>("Failed browse count"),
    rise_of<0, kBrowseBytes>("Non-persistent message browse - byte count"),
    rise_of<1, kBrowseBytes>("Persistent message browse - byte count"),
    rise<kExpired>("Expired message count"),
    rise<kPurges>("Purged queue count"),
};
constexpr Element kSyncpointCalls[] = {rise<kCommits>("Commit count"), rise<kBackouts>("Rollback count")};
constexpr Element kSubscribeCalls[] = {
    rise_of<kCreated, kDurableSubscribes>("Create durable subscription count"),
    rise_of<kAltered, kDurableSubscribes>("Alter durable subscription count"),
    rise_of<kResumed, kDurableSubscribes>("Resume durable subscription count"),
    rise_of<kCreated, kOtherSubscribes>("Create non-durable subscription count"),
    rise<kFailedSubscribes>("Failed create/alter/resume subscription count"),
    rise_of<1, kDurableUnsubscribes>("Delete durable subscription count"),
    rise_of<1, kOtherUnsubscribes>("Delete non-durable subscription count"),
    rise<kFailedUnsubscribes>("Subscription delete failure count"),
    rise_of<0, kRetainedRequests>("MQSUBRQ count"),
    rise_of<1, kRetainedRequests>("Failed MQSUBRQ count"),
    {"Durable subscriber - high water mark", kUnit, [](R r) -> int64_t { return r.subscriptions[1].high; }},
    {"Durable subscriber - low water mark", kUnit, [](R r) -> int64_t { return r.subscriptions[1].low; }},
    {"Non-durable subscriber - high water mark", kUnit,
     [](R r) -> int64_t { return r.subscriptions[0].high; }},
    {"Non-durable subscriber - low water mark", kUnit, [](R r) -> int64_t { return r.subscriptions[0].low; }},
};
constexpr Element kPublishCalls[] = {
    rise<kTopicPuts>("Topic MQPUT/MQPUT1 interval total"),
    rise<kTopicBytes>("Interval total topic bytes put"),
    rise<kPublished>("Published to subscribers - message count"),
    rise<kPublishedBytes>("Published to subscribers - byte count"),
    rise_of<0, kTopicPuts>("Non-persistent - topic MQPUT/MQPUT1 count"),
    rise_of<1, kTopicPuts>("Persistent - topic MQPUT/MQPUT1 count"),
    {"Failed topic MQPUT/MQPUT1 count", kDelta,
     [](R r) -> int64_t { return r.tally.sum(kFailedTopicPuts) + r.tally.sum(kFailedTopicPut1s); }},
};

constexpr Element kQueueOpens[] = {rise_of<kOpen, kQueueCalls>("MQOPEN count"),
                                   rise_of<kClose, kQueueCalls>("MQCLOSE count")};
constexpr Element kQueueAttributes[] = {rise_of<kInquire, kQueueCalls>("MQINQ count"),
                                        rise_of<kSet, kQueueCalls>("MQSET count")};
constexpr Element kQueuePuts[] = {
    rise<kPuts>("MQPUT/MQPUT1 count"),
    rise<kPutBytes>("MQPUT byte count"),
    rise_of<0, kPuts, kPut1s>("MQPUT non-persistent message count"),
    rise_of<1, kPuts, kPut1s>("MQPUT persistent message count"),
    rise<kBackedOutPuts>("rolled back MQPUT count"),
    rise_of<0, kPut1s>("MQPUT1 non-persistent message count"),
    rise_of<1, kPut1s>("MQPUT1 persistent message count"),
    rise_of<0, kPutBytes>("non-persistent byte count"),
    rise_of<1, kPutBytes>("persistent byte count"),
};
constexpr Element kQueueGets[] = {
    rise<kGets>("MQGET count"),
    rise<kGetBytes>("MQGET byte count"),
    rise_of<0, kGets>("destructive MQGET non-persistent message count"),
    rise_of<1, kGets>("destructive MQGET persistent message count"),
    rise<kBackedOutGets>("rolled back MQGET count"),
    rise_of<0, kGetBytes>("destructive MQGET non-persistent byte count"),
    rise_of<1, kGetBytes>("destructive MQGET persistent byte count"),
    rise_of<0, kBrowses>("MQGET browse non-persistent message count"),
    rise_of<1, kBrowses>("MQGET browse persistent message count"),
    rise_of<0, kBrowseBytes>("MQGET browse non-persistent byte count"),
    rise_of<1, kBrowseBytes>("MQGET browse persistent byte count"),
    rise<kFailedGets>("destructive MQGET fails"),
    rise_of<kNoMessage, kFailedGets>("destructive MQGET fails with MQRC_NO_MSG_AVAILABLE"),
    rise_of<kTruncated, kFailedGets>("destructive MQGET fails with MQRC_TRUNCATED_MSG_FAILED"),
    rise<kFailedBrowses>("MQGET browse fails"),
    rise_of<kNoMessage, kFailedBrowses>("MQGET browse fails with MQRC_NO_MSG_AVAILABLE"),
    rise_of<kTruncated, kFailedBrowses>("MQGET browse fails with MQRC_TRUNCATED_MSG_FAILED"),
};
constexpr Element kQueueGeneral[] = {
    rise<kExpired>("messages expired"),
    rise<kPurges>("queue purged count"),
    {"average queue time", kMicroseconds,
     [](R r) { return mean(r.tally.sum(kQueueTimeMs) * 1000, r.tally.sum(kGets)); }},
    {"Queue depth", kUnit,
     [](R r) -> int64_t { return r.queue.persistent_depth + r.queue.non_persistent_depth; }},
    {"open input count", kUnit, [](R r) -> int64_t { return r.queue.input_handles; }},
    {"open output count", kUnit, [](R r) -> int64_t { return r.queue.output_handles; }},
};

constexpr Element kReplication[] = {
    {"Acknowledged log sequence number", MQIAMO_MONITOR_LSN,
     [](R r) -> int64_t { return r.instance.acknowledged; }},
    {"Backlog bytes", kUnit, [](R r) { return r.instance.backlog_bytes; }},
};

using Type = ResourceType;
constexpr Type kProcessorTypes[] = {
    {"SystemSummary", "Processor and memory of the machine", Type::kHost, kSystemProcessor},
    {"QMgrSummary", "Processor and memory of the queue manager", Type::kHost, kOwnProcessor},
};
constexpr Type kDiskTypes[] = {
    {"SystemSummary", "The file system of the error log", Type::kHost, kErrorsDisk},
    {"QMgrSummary", "The file system of the store", Type::kHost, kOwnDisk},
    {"Log", "The log", Type::kHost, kLog},
};
constexpr Type kCallTypes[] = {
    {"CONNDISC", "MQCONN and MQDISC", Type::kConnections, kConnectCalls},
    {"OPENCLOSE", "MQOPEN and MQCLOSE", Type::kCalls, kOpenCalls},
    {"INQSET", "MQINQ and MQSET", Type::kCalls, kAttributeCalls},
    {"PUT", "MQPUT", Type::kCalls, kPutCalls},
    {"GET", "MQGET", Type::kCalls, kGetCalls},
    {"SYNCPOINT", "Commit and rollback", Type::kCalls, kSyncpointCalls},
    {"SUBSCRIBE", "Subscribe", Type::kSubscriptions, kSubscribeCalls},
    {"PUBLISH", "Publish", Type::kCalls, kPublishCalls},
};
constexpr Type kQueueResourceTypes[] = {
    {"OPENCLOSE", "MQOPEN and MQCLOSE", Type::kQueue, kQueueOpens},
    {"INQSET", "MQINQ and MQSET", Type::kQueue, kQueueAttributes},
    {"PUT", "MQPUT and MQPUT1", Type::kQueue, kQueuePuts},
    {"GET", "MQGET", Type::kQueue, kQueueGets},
    {"GENERAL", "Depth, age and handles", Type::kQueue, kQueueGeneral},
};
constexpr Type kReplicaTypes[] = {
    {"REPLICATION", "How far each replica has got", Type::kInstance, kReplication}};

constexpr ResourceClass kClasses[] = {
    {"CPU", "Processor and memory", kProcessorTypes},
    {"DISK", "Disk space and the log", kDiskTypes},
    {"STATMQI", "Calls to the queue manager", kCallTypes},
    {"STATQ", "Calls for each queue", kQueueResourceTypes},
    {"NHAREPLICA", "The replicas of a group", kReplicaTypes},
};

}  // namespace

std::span<const ResourceClass> resource_classes() { return kClasses; }

}  // namespace tenace::monitor
