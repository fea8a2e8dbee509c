<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.amqmysql</groupId>
    <artifactId>it-tests</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>upstream</artifactId>
  <description>ActiveMQ's own test suites, on this store.</description>

  <properties>
    <upstream.excluded>**/slow/*</upstream.excluded>
    <upstream.forks>1</upstream.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.amqmysql</groupId>
      <artifactId>support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-broker</artifactId>
      <version>${activemq.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-unit-tests</artifactId>
      <version>${activemq.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jms</artifactId>
      <version>7.0.9</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
      <version>2.26.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- JUnit 3 has no tags, so the slow suites are told by their package. -->
          <excludes>
            <exclude>${upstream.excluded}</exclude>
          </excludes>
          <forkCount>${upstream.forks}</forkCount>
          <!-- The suites write to relative paths. -->
          <workingDirectory>${project.build.directory}/fork-${surefire.forkNumber}</workingDirectory>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <systemPropertyVariables>
            <org.apache.activemq.AutoFailTestSupport.disableSystemExit>true</org.apache.activemq.AutoFailTestSupport.disableSystemExit>
            <org.apache.activemq.SERIALIZABLE_PACKAGES>java.lang,java.util</org.apache.activemq.SERIALIZABLE_PACKAGES>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <properties>
        <upstream.excluded>nothing</upstream.excluded>
        <!-- The slow suites mostly sleep. -->
        <upstream.forks>4</upstream.forks>
      </properties>
    </profile>
  </profiles>
</project>
