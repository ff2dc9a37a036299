<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists the jars of Hop that the plugin is compiled against, and that its tests run in.
     The script `package` copies them and calls javac itself. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.rowmill</groupId>
  <artifactId>rowmill-hop</artifactId>
  <version>0</version>
  <properties>
    <hop.version>2.15.0</hop.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hop</groupId>
      <artifactId>hop-core</artifactId>
      <version>${hop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hop</groupId>
      <artifactId>hop-engine</artifactId>
      <version>${hop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hop</groupId>
      <artifactId>hop-ui</artifactId>
      <version>${hop.version}</version>
    </dependency>
  </dependencies>
</project>
