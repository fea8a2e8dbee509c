package io.amqmysql.store;

import java.lang.StackWalker.StackFrame;
import java.util.function.Predicate;

/** Tells apart the broker's reasons for a call, where its arguments do not. */
final class Callers {
  private Callers() {}

  static boolean include(Predicate<StackFrame> caller) {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(caller));
  }

  static boolean include(String method) {
    return include(frame -> frame.getMethodName().equals(method));
  }
}
