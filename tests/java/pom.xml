<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches the clients that the tests run with; scripts/build-java-tests compiles the tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tenace</groupId>
  <artifactId>java-test-clients</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>javax</id>
      <dependencies>
        <dependency>
          <groupId>com.ibm.mq</groupId>
          <artifactId>com.ibm.mq.allclient</artifactId>
          <version>9.4.5.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>jakarta</id>
      <dependencies>
        <dependency>
          <groupId>com.ibm.mq</groupId>
          <artifactId>com.ibm.mq.jakarta.client</artifactId>
          <version>10.0.1.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
