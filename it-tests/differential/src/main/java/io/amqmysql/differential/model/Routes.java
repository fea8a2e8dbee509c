package io.amqmysql.differential.model;

import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Step;
import java.util.ArrayList;
import java.util.List;

/** Where a configuration makes the broker put a message. */
record Routes(Step config) {
  /** A queue or topic, and the destination that the message's header has there. */
  record Stop(String place, String address) {}

  List<Stop> of(String to) {
    var stops = new ArrayList<Stop>();
    if (to.contains(",") || to.equals(Names.COMPOSITE)) {
      for (String part : to.contains(",") ? List.of(to.split(",", -1)) : Names.COMPOSITE_TARGETS) {
        stops.addAll(of(part));
      }
      return stops;
    }
    if (to.equals(Names.VIRTUAL_TOPIC)) {
      boolean keeps = config.is("virtual", "keepDestination") && !config.has("mirror");
      for (String queue : Names.VIRTUAL_QUEUES) {
        stops.add(new Stop(queue, keeps ? to : queue));
      }
    } else if (config.has("mirror") && !Names.isTopic(to)) {
      stops.add(new Stop(Names.MIRROR_PREFIX + to, Names.MIRROR_PREFIX + to));
    }
    stops.add(new Stop(to, to));
    return stops;
  }

  String deadLettersOf(String place) {
    return config.is("deadLetters", "individual") ? Names.DEAD_PREFIX + place : Names.SHARED_DEAD;
  }

  boolean keepsDeadLetters() {
    return !config.is("deadLetters", "discard");
  }

  boolean keepsExpired() {
    return keepsDeadLetters() && !config.is("deadLetters", "notExpired");
  }
}
