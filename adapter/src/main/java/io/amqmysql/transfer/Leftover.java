package io.amqmysql.transfer;

import org.jspecify.annotations.Nullable;

/**
 * Data of another store, for which a broker on this one must not start.
 *
 * @param problem one sentence
 * @param outdated the copy that the place has changed since, if there was one
 */
record Leftover(Origin origin, String problem, History.@Nullable Entry outdated) {
  static Leftover changed(Origin origin, History.Entry copy) {
    return new Leftover(
        origin,
        "Since this store's %s, a broker has used %s. This broker would miss what that one stored, and deliver again what it delivered."
            .formatted(copy.isExport() ? "export" : "import", origin.description()),
        copy);
  }
}
