package io.amqmysql.differential.model;

import java.util.Set;

/**
 * Something that the model does not allow.
 *
 * @param reader the queue or subscription, or empty
 * @param marks what had happened to the message
 */
public record Finding(Kind kind, int step, String reader, String detail, Set<String> marks) {
  /** The gravest first. */
  public enum Kind {
    LOST("a confirmed message is lost"),
    CAME_BACK("a message that was gone comes again"),
    STRAY("a reader gets a message that it was never owed"),
    DOUBLED("a message comes twice"),
    TORN("a transaction is stored in part"),
    HANGS("a step does not end"),
    FAILED("a step fails"),
    WITHHELD("a message is withheld"),
    ALTERED("a message differs from KahaDB's"),
    UNFLAGGED("a redelivery is not flagged"),
    DISORDERED("a message overtakes another"),
    TABLES("the tables hold something else than is owed");

    private final String meaning;

    Kind(String meaning) {
      this.meaning = meaning;
    }

    public String meaning() {
      return meaning;
    }
  }

  @Override
  public String toString() {
    return "step %d: %s: %s %s %s".formatted(step, kind.meaning, reader, detail, marks);
  }
}
