package io.amqmysql.cli;

import java.util.List;

/** One of the command line's verbs. */
interface Command {
  String name();

  /** One line, for the list of commands. */
  String purpose();

  /** Its own options. Every command also takes {@link Login#OPTIONS}. */
  List<Option> options();

  /** The arguments after the command's name, one line for each example. */
  List<String> examples();

  Exit run(Arguments arguments, Terminal terminal) throws Exception;
}
