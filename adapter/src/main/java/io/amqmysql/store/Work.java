package io.amqmysql.store;

/** What a gate, a retry or a filter runs on its caller's behalf. */
interface Work<E extends Exception> {
  void run() throws E;
}
