package io.amqmysql.faults;

import io.amqmysql.support.BrokerProcess;

/** What the adapter logs, as the manual quotes it. */
final class LogLines {
  static final String STANDBY = "This broker is the standby";
  static final String DEPOSED = "This broker has lost ownership of the store";
  static final String GONE = "is unavailable, and the broker waits for it";
  static final String REMINDER = "Still waiting for MySQL";
  static final String BACK = "is back after";

  private LogLines() {}

  static long count(BrokerProcess broker, String text) {
    return broker.log().lines().filter(line -> line.contains(text)).count();
  }
}
