package io.amqmysql.cli;

/** How a command ends. */
enum Exit {
  DONE(0, "done"),
  FAILED(1, "failed"),
  USAGE(2, "wrong arguments"),
  REFUSED(3, "refused, and nothing stored was changed"),
  PROBLEMS(4, "check found a problem");

  final int code;
  final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }
}
