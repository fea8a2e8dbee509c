package io.amqmysql.support;

import static java.util.stream.Collectors.joining;

import java.util.Map;

/** Writes pieces of a Spring configuration. */
public final class Xml {
  private Xml() {}

  public static String escape(Object value) {
    return value.toString().replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
  }

  /** A bean that is valid inside the broker element too. */
  public static String bean(String className, Map<String, ?> properties, String moreXml) {
    var xml =
        new StringBuilder(
            "<bean xmlns=\"http://www.springframework.org/schema/beans\" class=\""
                + className
                + "\">\n");
    properties.forEach(
        (name, value) ->
            xml.append("<property name=\"%s\" value=\"%s\"/>\n".formatted(name, escape(value))));
    return xml + moreXml + "</bean>\n";
  }

  static String attributes(Map<String, ?> attributes) {
    return attributes.entrySet().stream()
        .map(entry -> " %s=\"%s\"".formatted(entry.getKey(), escape(entry.getValue())))
        .collect(joining());
  }
}
