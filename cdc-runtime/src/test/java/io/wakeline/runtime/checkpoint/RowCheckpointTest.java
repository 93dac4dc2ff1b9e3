package io.wakeline.runtime.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class RowCheckpointTest {
  private static final String FORMAT_1 =
      """
      {"format":1,"keyspace":"ks","table":"t","dataTopic":"d","partition":1,"partitionCount":2,\
      "written":3,"lastVersion":4,"watermark":5,"definitionRevision":6,"diffTopic":true,"rowCount":7,\
      "pendingSnapshot":{"reason":"r","requestedAt":8,"position":"1:2","firstVersion":9},\
      "activity":"a","problem":"p","recovery":{"commitId":10,"output":{"keySchema":"k","valueSchema":"v",\
      "rows":{"released":"1:3","last":"1:4"},"diffs":{"released":null,"last":"1:5"},"diffSequence":11,\
      "diffSnapshotPosition":"s","rowDigest":16,"repair":{"nextRow":"n","start":"1:1","handledCursor":"1:0"}},\
      "replayVersion":12,"lastUnchangedVersion":13,"unknownVersion":14,\
      "oversizedRows":{"versions":{"a.":15},"truncated":false},"columnPatterns":["c"]}}""";

  @Test
  void readsAndWritesFormat1() {
    assertThat(RowCheckpoint.fromBytes(FORMAT_1.getBytes(UTF_8)).toBytes())
        .asString(UTF_8)
        .isEqualTo(FORMAT_1);
  }

  @Test
  void rejectsAnotherFormat() {
    byte[] json = FORMAT_1.replace("\"format\":1", "\"format\":2").getBytes(UTF_8);

    assertThatThrownBy(() -> RowCheckpoint.fromBytes(json))
        .hasMessageContaining("unsupported format version 2; expected 1");
  }
}
