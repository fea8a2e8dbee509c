package io.amqmysql.differential.run;

import io.amqmysql.differential.model.Copy;
import io.amqmysql.differential.model.Model;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.story.Step;
import java.util.List;

/** The steps that an administrator does to a queue, which has no consumer then. */
record Administrator(Stage stage) {
  /** Moves, copies or deletes one message at a time, so that each answer says which it was. */
  void each(String queue, Step step) throws Exception {
    Model model = stage.model;
    List<Copy> chosen =
        model.owed(queue, step.text("selector")).stream()
            .filter(Copy::isUnique)
            .limit(step.number("count", 1))
            .toList();
    for (Copy copy : step.is("to", queue) ? List.<Copy>of() : chosen) {
      Outcome outcome = Outcome.UNCONFIRMED;
      try {
        Step order = step.with("from", queue).with("label", copy.letter().label());
        if (stage.site.broker().ask(order).equals("0")) {
          return; // Too little memory to page it in.
        }
      } catch (Remote.OrderFailed e) {
        outcome = stage.excuse(e, null);
      }
      switch (step.verb()) {
        case "move" -> model.move(copy, step.text("to"), outcome);
        case "copy" -> model.copy(copy, step.text("to"), outcome);
        default -> model.delete(copy, outcome);
      }
      if (outcome == Outcome.UNKNOWN) {
        return;
      }
    }
  }

  void retry(String queue) throws Exception {
    int count = -1;
    try {
      count = Integer.parseInt(stage.site.broker().ask("retry", queue));
    } catch (Remote.OrderFailed e) {
      stage.excuse(e, null);
    }
    stage.model.retry(queue, count);
  }

  /** Whether the purge, removal or collection went through. */
  Outcome order(String verb, String destination) throws Exception {
    try {
      stage.site.broker().ask(verb, destination);
      return Outcome.UNCONFIRMED;
    } catch (Remote.OrderFailed e) {
      return stage.excuse(e, null);
    }
  }
}
