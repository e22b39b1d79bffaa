<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
    <relativePath>parent.xml</relativePath>
  </parent>

  <artifactId>one-backend</artifactId>

  <!-- One backend and Guice. Maven prefers the versions that the earlier of the two asks for. -->
  <profiles>
    <profile>
      <id>guice-first</id>
      <dependencies>
        <dependency>
          <groupId>com.google.inject</groupId>
          <artifactId>guice</artifactId>
          <version>7.0.0</version>
        </dependency>
        <dependency>
          <groupId>dev.kindred</groupId>
          <artifactId>kindred-backend-${backend}</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>guice-last</id>
      <dependencies>
        <dependency>
          <groupId>dev.kindred</groupId>
          <artifactId>kindred-backend-${backend}</artifactId>
        </dependency>
        <dependency>
          <groupId>com.google.inject</groupId>
          <artifactId>guice</artifactId>
          <version>7.0.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
