<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.wakeline</groupId>
    <artifactId>wakeline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cdc-source-nar</artifactId>
  <description>The Pulsar IO source that hosts the engine.</description>

  <properties>
    <connector.catalog>io.wakeline.engine.config.EngineSettings</connector.catalog>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>dedup-function</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-io-core</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>cdc-source</finalName>
  </build>
</project>
