package io.amqmysql.features;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a method that does what comes before the crash, and returns what must hold after it. One
 * with enum parameters is told once for each combination of their values.
 */
@Retention(RetentionPolicy.RUNTIME)
@interface Story {
  /** Stories are arranged, and checked, from the lowest order to the highest. */
  int order() default 0;
}
