name: cassandra-source
description: Wakeline change data capture from Apache Cassandra (release 0.1.0)
sourceClass: io.wakeline.source.CdcSource
sourceConfigClass: io.wakeline.ConnectorConfig
