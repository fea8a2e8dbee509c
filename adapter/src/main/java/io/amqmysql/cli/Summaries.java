package io.amqmysql.cli;

import io.amqmysql.transfer.Summary;
import java.io.IOException;
import java.util.Locale;

/** The last words of an import or an export. */
final class Summaries {
  private Summaries() {}

  static void print(String verb, Summary summary, Terminal terminal) throws IOException {
    terminal.line(verb + " and verified:");
    count(terminal, "destinations", summary.destinations());
    count(terminal, "durable subscriptions", summary.subscriptions());
    count(terminal, "messages", summary.messages());
    count(terminal, "prepared transactions", summary.transactions());
    count(terminal, "scheduled messages", summary.scheduled());
    if (summary.unwanted() > 0) {
      terminal.line(
          "Topic messages left out, since no subscription still has to get them: "
              + summary.unwanted());
    }
    if (summary.repeated() > 0) {
      terminal.line(
          "Second copies of a message left out, as a broker would discard them: "
              + summary.repeated());
    }
    if (summary.present() > 0) {
      terminal.line("Messages left out, since the store holds them already: " + summary.present());
    }
  }

  private static void count(Terminal terminal, String what, long count) throws IOException {
    terminal.line(String.format(Locale.ROOT, "  %-22s%d", what, count));
  }
}
