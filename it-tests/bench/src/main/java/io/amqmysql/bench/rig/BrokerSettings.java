package io.amqmysql.bench.rig;

import java.util.List;

/**
 * What all brokers of one run have in common.
 *
 * @param memoryPercent the share of the heap that the broker may fill with messages
 */
public record BrokerSettings(int heapMebibytes, int memoryPercent, List<String> jvmFlags) {}
