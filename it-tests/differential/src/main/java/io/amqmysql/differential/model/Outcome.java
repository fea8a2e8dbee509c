package io.amqmysql.differential.model;

/** What a client knows of a send or an ack. */
public enum Outcome {
  CONFIRMED,
  /** The broker has it, and a crash may undo it. */
  UNCONFIRMED,
  /** The connection broke. */
  UNKNOWN,
  /** It was rolled back or refused. */
  ABSENT
}
