package io.amqmysql.model;

/** A queue or topic, by its exact name. */
public record DestinationName(boolean topic, String name) {
  public static DestinationName of(String type, String name) {
    return new DestinationName(type.equals("topic"), name);
  }

  public String type() {
    return topic ? "topic" : "queue";
  }

  @Override
  public String toString() {
    return type() + "://" + name;
  }
}
