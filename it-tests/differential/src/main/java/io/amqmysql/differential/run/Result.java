package io.amqmysql.differential.run;

import io.amqmysql.differential.model.Finding;
import java.util.List;
import java.util.Map;

/**
 * What a story did on one store.
 *
 * @param deliveries each as a reader and a label, in order
 * @param looks the headers, properties and body of messages, by their history
 */
public record Result(
    List<Finding> findings, List<String> deliveries, Map<String, String> looks, String log) {}
