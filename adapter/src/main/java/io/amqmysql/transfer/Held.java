package io.amqmysql.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.amqmysql.model.Content;
import io.amqmysql.model.JobRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.util.SubscriptionKey;

/** What a store holds before an import adds to it, so that nothing is added a second time. */
final class Held implements Sink {
  private final Map<ActiveMQDestination, Map<SubscriptionKey, SubscriptionInfo>> destinations =
      new HashMap<>();
  private final Map<UUID, List<Claim>> claimsByMessage = new HashMap<>();

  /** Most messages have the same claims, and share one list. */
  private final Map<List<Claim>, List<Claim>> distinctClaims = new HashMap<>();

  private final Set<XATransactionId> transactions = new HashSet<>();
  private final Set<String> jobs = new HashSet<>();

  @Override
  public void destination(ActiveMQDestination destination, List<SubscriptionInfo> subscriptions) {
    destinations.put(
        destination,
        subscriptions.stream().collect(Collectors.toMap(SubscriptionKey::new, info -> info)));
  }

  @Override
  public boolean message(ActiveMQDestination destination, Message message, List<Claim> claims) {
    claimsByMessage.merge(
        key(destination, message),
        distinctClaims.computeIfAbsent(claims, same -> same),
        (first, second) -> Stream.concat(first.stream(), second.stream()).toList());
    claims.stream().map(Claim::ackedBy).filter(Objects::nonNull).forEach(transactions::add);
    return true;
  }

  @Override
  public void preparedSend(XATransactionId xid, ActiveMQDestination destination, Message message) {
    transactions.add(xid);
  }

  @Override
  public void job(JobRow job, Content content) {
    jobs.add(key(job));
  }

  boolean has(ActiveMQDestination destination) {
    return destinations.containsKey(destination);
  }

  boolean has(ActiveMQDestination topic, SubscriptionInfo info) throws RefusedException {
    var key = new SubscriptionKey(info);
    SubscriptionInfo held = destinations.getOrDefault(topic, Map.of()).get(key);
    if (held != null && !Objects.equals(held.getSelector(), info.getSelector())) {
      throw new RefusedException(
          """
          The subscription %s on %s has another selector in the source (%s) than in the store (%s). \
          Start one of the two brokers, let the subscriber take its backlog and unsubscribe, and import again."""
              .formatted(key, topic, info.getSelector(), held.getSelector()));
    }
    return held != null;
  }

  boolean has(XATransactionId xid) {
    return transactions.contains(xid);
  }

  boolean has(JobRow job) {
    return jobs.contains(key(job));
  }

  /** The claims of those to whom the store does not owe this message already. */
  List<Claim> lacking(ActiveMQDestination destination, Message message, List<Claim> claims)
      throws RefusedException {
    List<Claim> held =
        claimsByMessage.isEmpty() ? null : claimsByMessage.get(key(destination, message));
    if (held == null) {
      return claims;
    }
    var owed = held.stream().map(Claim::subscription).collect(Collectors.toSet());
    for (Claim claim : claims) {
      if (claim.ackedBy() != null && owed.contains(claim.subscription()) && !held.contains(claim)) {
        throw new RefusedException(
            """
            The source's prepared transaction %s acks the message %s, which the store holds too. \
            Start the old broker, commit it or roll it back, and import again."""
                .formatted(claim.ackedBy(), message.getMessageId()));
      }
    }
    return claims.stream().filter(claim -> !owed.contains(claim.subscription())).toList();
  }

  private static UUID key(ActiveMQDestination destination, Message message) {
    String text = Tally.checksum(message) + " " + message.getMessageId() + " " + destination;
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
  }

  /** A job keeps these through its firings, and its id alone can recur. */
  static String key(JobRow job) {
    return job.startMillis() + " " + job.jobId() + " " + job.destination();
  }
}
