package io.wakeline.rows.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.position.PositionRange;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore.RowPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the store on RocksDB. */
class RowStoreTest {
  private static final String RECORD =
      "{\"type\":\"record\",\"name\":\"t\",\"fields\":[{\"name\":\"k\",\"type\":\"int\"}]}";
  private static final RowSchema SCHEMA = RowSchema.parse(RECORD, RECORD);

  @TempDir Path directory;
  private RocksDbDatabase database;

  @BeforeEach
  void openDatabase() {
    database = new RocksDbDatabase(directory, 8 << 20);
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @Test
  void scansCommittedAndUncommittedRowsInOrder() throws IOException {
    Random random = new Random(19);
    RowStore store = openStore("a");
    NavigableMap<String, Long> expectedVersions = new TreeMap<>();
    for (int version = 1; version < 1500; version++) {
      TableRow row = createRow(random.nextInt(200), version);
      if (random.nextInt(3) == 0) {
        store.deleteRow(row);
        expectedVersions.remove(row.position());
      } else {
        store.insertRow(row);
        expectedVersions.put(row.position(), row.version());
      }
      if (random.nextInt(100) == 0) {
        store.commitChanges(1, 1, RowSummary.EMPTY);
      }
      if (random.nextInt(20) == 0) {
        assertThat(scanVersions(store, row.position()))
            .containsExactlyElementsOf(expectedVersions.tailMap(row.position()).values());
      }
    }
  }

  @Test
  void keepsOnlyCommittedChangesAcrossARestart() throws IOException {
    RowStore store = openStore("a");
    store.insertRow(createRow(1, 1));
    store.commitChanges(5, 6, RowSummary.EMPTY);
    store.insertRow(createRow(2, 2));
    closeDatabase();
    openDatabase();

    RowStore reopened = openStore("a");
    assertThat(scanVersions(reopened, "")).containsExactly(1L);
    assertThat(reopened.findByKey(createRow(1, 1).key()).schema()).isEqualTo(SCHEMA);
    assertThat(
            List.of(
                reopened.includesCommit(5), reopened.includesCommit(6), reopened.includesCommit(7)))
        .containsExactly(true, true, false);
  }

  @Test
  void deletesOnlyItsOwnPartition() throws IOException {
    for (String name : List.of("a", "b")) {
      RowStore store = openStore(name);
      store.insertRow(createRow(1, 1));
      store.commitChanges(1, 1, RowSummary.EMPTY);
    }
    openStore("a").deleteAll();

    assertThat(scanVersions(openStore("a"), "")).isEmpty();
    assertThat(openStore("a").includesCommit(1)).isFalse();
    assertThat(scanVersions(openStore("b"), "")).containsExactly(1L);
  }

  @Test
  void replacesACorruptDatabase() throws IOException {
    openStore("a").commitChanges(1, 1, RowSummary.EMPTY);
    closeDatabase();
    Files.writeString(directory.resolve("CURRENT"), "corrupt");
    openDatabase();

    assertThatThrownBy(() -> openStore("a")).hasMessageContaining("stateDirectory");
    assertThat(openStore("a").includesCommit(1)).isFalse();
  }

  @Test
  void rejectsCallsAfterItIsClosed() throws IOException {
    RowStore store = openStore("a");
    closeDatabase();

    assertThatThrownBy(() -> store.findByPosition("p")).isInstanceOf(IOException.class);
  }

  private RowStore openStore(String name) throws IOException {
    return new RowStore(database.openStore(name), new AtomicLong());
  }

  private static TableRow createRow(int key, long version) {
    return new TableRow(
        "%03d.c".formatted(key),
        version,
        SCHEMA,
        SCHEMA.encodeKey(Map.of("k", key)),
        new byte[10_000]);
  }

  private static List<Long> scanVersions(RowStore store, String from) throws IOException {
    List<Long> versions = new ArrayList<>();
    for (String next = from; next != null; ) {
      RowPage page = store.scanRows(new PositionRange(next, "~"));
      page.rows().forEach(row -> versions.add(row.version()));
      next = page.nextPosition();
    }
    return versions;
  }
}
