package io.amqmysql.support;

import java.io.IOException;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.MBeanServerInvocationHandler;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.apache.activemq.broker.jmx.BrokerViewMBean;
import org.apache.activemq.broker.jmx.QueueViewMBean;
import org.apache.activemq.broker.jmx.TopicViewMBean;

/** A JMX connection to one run of a broker's JVM. */
public final class Jmx implements AutoCloseable {
  private static final String BROKER = "org.apache.activemq:type=Broker,brokerName=*";

  private final JMXConnector connector;

  Jmx(JMXConnector connector) {
    this.connector = connector;
  }

  public MBeanServerConnection connection() throws IOException {
    return connector.getMBeanServerConnection();
  }

  public BrokerViewMBean broker() throws IOException, JMException {
    return proxy(BROKER, BrokerViewMBean.class);
  }

  public QueueViewMBean queue(String name) throws IOException, JMException {
    return proxy(BROKER + ",destinationType=Queue,destinationName=" + name, QueueViewMBean.class);
  }

  public TopicViewMBean topic(String name) throws IOException, JMException {
    return proxy(BROKER + ",destinationType=Topic,destinationName=" + name, TopicViewMBean.class);
  }

  public Object attribute(String pattern, String attribute) throws IOException, JMException {
    return connection().getAttribute(find(pattern), attribute);
  }

  public <T> T proxy(String pattern, Class<T> type) throws IOException, JMException {
    return MBeanServerInvocationHandler.newProxyInstance(connection(), find(pattern), type, false);
  }

  /** The one bean whose name fits the pattern. */
  public ObjectName find(String pattern) throws IOException, JMException {
    var names = connection().queryNames(new ObjectName(pattern), null);
    if (names.size() != 1) {
      throw new JMException("Expected one bean like " + pattern + ", but found " + names);
    }
    return names.iterator().next();
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
