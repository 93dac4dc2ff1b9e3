<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.wakeline</groupId>
    <artifactId>wakeline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>system-tests</artifactId>
  <description>Cases, fault tests and benchmarks against real servers.</description>

  <dependencies>
  </dependencies>
</project>
