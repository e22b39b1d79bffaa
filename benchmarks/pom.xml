<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.kindred</groupId>
    <artifactId>kindred-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kindred-benchmarks</artifactId>
  <description>Measures Kindred beside its peers. Started by benchmarks/run, never by the build.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>${jackson.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>com.google.cloud</groupId>
        <artifactId>libraries-bom</artifactId>
        <version>${google-cloud.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>software.amazon.awssdk</groupId>
        <artifactId>bom</artifactId>
        <version>${aws.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-testing</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>

    <!-- Suite: memory -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-inmemory</artifactId>
    </dependency>
    <dependency>
      <groupId>com.googlecode.cqengine</groupId>
      <artifactId>cqengine</artifactId>
      <version>3.6.0</version>
      <!-- Only its disk persistence uses this, and the SQLite backend needs a later release. -->
      <exclusions>
        <exclusion>
          <groupId>org.xerial</groupId>
          <artifactId>sqlite-jdbc</artifactId>
        </exclusion>
        <!-- Only its query parsers use this, and Hibernate needs a later release. -->
        <exclusion>
          <groupId>org.antlr</groupId>
          <artifactId>antlr4-runtime</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
    </dependency>
    <dependency>
      <groupId>org.dizitart</groupId>
      <artifactId>nitrite</artifactId>
      <version>4.3.2</version>
    </dependency>

    <!-- Suites: application and start -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-datastore</artifactId>
    </dependency>
    <dependency>
      <groupId>com.googlecode.objectify</groupId>
      <artifactId>objectify</artifactId>
      <version>6.1.3</version>
    </dependency>

    <!-- Suite: application -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-spanner</artifactId>
    </dependency>

    <!-- Suite: postgresql -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>7.4.17.Final</version>
    </dependency>

    <!-- Suites: application, start and tallies -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-dynamodb</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>dynamodb-enhanced</artifactId>
      <exclusions>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>netty-nio-client</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- Suite: patterns -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-patterns</artifactId>
    </dependency>

    <!-- Suite: features -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-spring-boot-starter</artifactId>
      <exclusions>
        <!-- Logback would print every peer's debug lines. -->
        <exclusion>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-logging</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- Suites: peers and start -->
    <dependency>
      <groupId>org.jetbrains.xodus</groupId>
      <artifactId>xodus-environment</artifactId>
      <version>2.0.1</version>
    </dependency>

    <!-- Suite: migration -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-migration</artifactId>
    </dependency>

    <!-- Suite: jobs -->
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-jobs</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.kindred</groupId>
      <artifactId>kindred-backend-sqlite</artifactId>
    </dependency>

    <!-- Suites: ycsb and peers. These libraries bring drivers for every database that
         they support, so only what their JDBC paths load is listed. -->
    <dependency>
      <groupId>site.ycsb</groupId>
      <artifactId>core</artifactId>
      <version>0.17.0</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.1.4</version>
    </dependency>
    <dependency>
      <groupId>com.scalar-labs</groupId>
      <artifactId>scalardb</artifactId>
      <version>3.20.1</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.3.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
      <version>1.15.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>classpath</id>
            <phase>compile</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
