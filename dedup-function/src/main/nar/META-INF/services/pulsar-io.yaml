name: wakeline-dedup
description: Wakeline change data capture from Apache Cassandra (release 0.1.0)
functionClass: io.wakeline.engine.function.DedupFunction
