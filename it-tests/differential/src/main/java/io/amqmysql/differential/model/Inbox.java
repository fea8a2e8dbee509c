package io.amqmysql.differential.model;

import io.amqmysql.differential.story.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one queue or durable subscription is owed. */
final class Inbox {
  final String name;

  /** Of a subscription: the topic or wildcard, and the selector. */
  final String topic;

  final String selector;
  final List<Copy> copies = new ArrayList<>();

  /** By label, the last copy that left. */
  final Map<String, Copy> gone = new HashMap<>();

  Inbox(String name, String topic, String selector) {
    this.name = name;
    this.topic = topic;
    this.selector = selector;
  }

  boolean isQueue() {
    return topic.isEmpty();
  }

  boolean covers(String place) {
    return topic.equals(place) || (topic.equals(Names.ANY_TOPIC) && Names.TOPICS.contains(place));
  }

  List<Copy> labelled(String label) {
    return copies.stream().filter(copy -> copy.letter.label().equals(label)).toList();
  }

  void remove(Copy copy, String why) {
    copies.remove(copy);
    copy.mark(why);
    gone.put(copy.letter.label(), copy);
  }
}
