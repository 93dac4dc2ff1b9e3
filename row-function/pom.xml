<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.wakeline</groupId>
    <artifactId>wakeline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>row-function</artifactId>
  <description>The Pulsar Function that writes row topics and diff topics.</description>

  <dependencies>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>cdc-common</artifactId>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>cdc-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>avro-schema</artifactId>
    </dependency>
    <!-- JNI prevents relocation, so Pulsar's thread runtime supplies the bookie's older release. -->
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
      <version>10.10.1.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-functions-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-client-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
