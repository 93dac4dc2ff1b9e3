<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.wakeline</groupId>
    <artifactId>wakeline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>deploy</artifactId>
  <packaging>pom</packaging>
  <description>The deployment files, and the release archive.</description>

  <properties>
    <release.skip>false</release.skip>
    <release.name>wakeline-${project.version}</release.name>
    <checkout>${project.basedir}/..</checkout>
    <client.repository>${project.build.directory}/client</client.repository>
    <client.files>${client.repository}/io/wakeline/avro-schema/${project.version}/avro-schema-${project.version}</client.files>
  </properties>

  <!-- The modules whose artifacts are in the archive. -->
  <dependencies>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>cdc-agent</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>dedup-function</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>cdc-source-nar</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>es-sink</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>row-function</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.wakeline</groupId>
      <artifactId>cdc-cli</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>timestamp</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <!-- ./cdc rebuilds if a source file is newer than this file. -->
              <target>
                <touch file="${project.build.directory}/build.timestamp" mkdirs="true"/>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>client-repository</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${release.skip}</skip>
              <!-- A Maven repository with the client jar, its sources, its Javadoc and both POMs. -->
              <target>
                <delete dir="${client.repository}"/>
                <delete dir="${project.build.directory}/javadoc"/>
                <copy file="${checkout}/pom.xml" tofile="${client.repository}/io/wakeline/wakeline/${project.version}/wakeline-${project.version}.pom"/>
                <copy file="${checkout}/avro-schema/pom.xml" tofile="${client.files}.pom"/>
                <copy file="${checkout}/avro-schema/target/avro-schema.jar" tofile="${client.files}.jar"/>
                <jar destfile="${client.files}-sources.jar" basedir="${checkout}/avro-schema/src/main/java"/>
                <javadoc sourcepath="${checkout}/avro-schema/src/main/java" packagenames="io.wakeline.event" destdir="${project.build.directory}/javadoc" windowtitle="Wakeline client ${project.version}" encoding="UTF-8" failonerror="true" additionalparam="-quiet -notimestamp -Xdoclint:all,-missing">
                  <classpath>
                    <fileset dir="${checkout}/cdc-cli/target/lib" includes="*.jar"/>
                  </classpath>
                </javadoc>
                <jar destfile="${client.files}-javadoc.jar" basedir="${project.build.directory}/javadoc"/>
                <checksum algorithm="SHA-1" fileext=".sha1">
                  <fileset dir="${client.repository}"/>
                </checksum>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>release</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${release.skip}</skip>
              <target>
                <!-- The deployment files name the NARs by their path, which differs in a release. -->
                <delete dir="${project.build.directory}/deploy"/>
                <copy todir="${project.build.directory}/deploy" encoding="UTF-8">
                  <fileset dir="${project.basedir}" excludes="pom.xml,target/**"/>
                  <filterchain>
                    <replaceregex pattern="(cdc-source-nar|es-sink)/target/" replace="connectors/"/>
                    <replaceregex pattern="(dedup|row)-function/target/" replace="functions/"/>
                    <replaceregex pattern="cdc-agent/target/" replace="agent/"/>
                    <replaceregex pattern="cdc-cli/target/lib" replace="lib"/>
                  </filterchain>
                </copy>
                <delete file="${checkout}/target/${release.name}.zip"/>
                <!-- Nearly all of it is jars, which are compressed already. -->
                <zip destfile="${checkout}/target/${release.name}.zip" compress="false">
                  <zipfileset file="${checkout}/cdc" prefix="${release.name}" filemode="755"/>
                  <zipfileset dir="${checkout}" includes="LICENSE,NOTICE,*.md,docs/**,avro-schema/src/main/java/**/TableCopy.java" prefix="${release.name}"/>
                  <zipfileset dir="${project.build.directory}" includes="deploy/**,client/**" prefix="${release.name}"/>
                  <zipfileset dir="${checkout}/cdc-cli/target" includes="lib/*.jar" prefix="${release.name}"/>
                  <zipfileset file="${checkout}/cdc-agent/target/cdc-agent.jar" prefix="${release.name}/agent"/>
                  <zipfileset file="${checkout}/cdc-source-nar/target/cdc-source.nar" prefix="${release.name}/connectors"/>
                  <zipfileset file="${checkout}/es-sink/target/es-sink.nar" prefix="${release.name}/connectors"/>
                  <zipfileset file="${checkout}/dedup-function/target/dedup-function.nar" prefix="${release.name}/functions"/>
                  <zipfileset file="${checkout}/row-function/target/row-function.nar" prefix="${release.name}/functions"/>
                </zip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
