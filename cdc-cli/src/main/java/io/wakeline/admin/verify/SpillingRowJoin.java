package io.wakeline.admin.verify;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * Joins a table's rows with a row topic's messages by key, in bounded memory: a Grace hash join.
 * The inputs are appended to bucket files by the hash of their key. A bucket keeps their order, so
 * the last message of a key counts. A bucket that is too large to load is partitioned again.
 */
final class SpillingRowJoin implements AutoCloseable {
  private static final int BUCKET_COUNT = 64;

  /** The approximate heap size of one fingerprint in a map, apart from its characters. */
  private static final int ENTRY_OVERHEAD_BYTES = 250;

  private interface EntryVisitor {
    /** Returns whether to continue. */
    boolean visit(boolean isTableRow, RowFingerprint row);
  }

  private final Path directory;
  private final long maxHeapBytes;
  private final int depth;
  private final Map<Integer, DataOutputStream> outputsByBucket = new HashMap<>();
  private final long[] entryCounts = new long[BUCKET_COUNT];

  /** Creates a join with a directory under {@code parentDirectory} that only its owner can read. */
  SpillingRowJoin(Path parentDirectory, long maxHeapBytes) {
    this(parentDirectory, maxHeapBytes, 0);
  }

  private SpillingRowJoin(Path parentDirectory, long maxHeapBytes, int depth) {
    try {
      this.directory = Files.createTempDirectory(parentDirectory, "wakeline-verify-");
    } catch (IOException e) {
      throw createFileException(parentDirectory, e);
    }
    // The files contain keys, and must not outlive a Ctrl-C.
    directory.toFile().deleteOnExit();
    this.maxHeapBytes = maxHeapBytes;
    this.depth = depth;
  }

  void addTableRow(RowFingerprint row) {
    addEntry(true, row);
  }

  void addMessage(RowFingerprint message) {
    addEntry(false, message);
  }

  /**
   * Passes each key whose states differ to {@code pairConsumer}. Nothing can be added afterwards.
   */
  void findUnequalPairs(Consumer<RowPair> pairConsumer) {
    try {
      for (DataOutputStream output : outputsByBucket.values()) {
        output.close();
      }
      for (int bucket : outputsByBucket.keySet()) {
        if (!tryJoinInMemory(bucket, pairConsumer)) {
          try (SpillingRowJoin subJoin = new SpillingRowJoin(directory, maxHeapBytes, depth + 1)) {
            readBucket(
                bucket,
                (isTableRow, row) -> {
                  subJoin.addEntry(isTableRow, row);
                  return true;
                });
            subJoin.findUnequalPairs(pairConsumer);
          }
        }
      }
    } catch (IOException e) {
      throw createFileException(directory, e);
    }
  }

  @Override
  public void close() {
    try {
      // A file is deleted first, because closing it fails again if the disk is full.
      for (int bucket : outputsByBucket.keySet()) {
        Files.delete(getBucketFile(bucket));
      }
      Files.delete(directory);
      for (DataOutputStream output : outputsByBucket.values()) {
        output.close();
      }
    } catch (IOException e) {
      throw createFileException(directory, e);
    }
  }

  private void addEntry(boolean isTableRow, RowFingerprint row) {
    byte[] key = row.key().getBytes(StandardCharsets.UTF_8);
    int bucket = Math.floorMod(MurmurHash3.hash32x86(key, 0, key.length, depth), BUCKET_COUNT);
    try {
      DataOutputStream output = outputsByBucket.get(bucket);
      if (output == null) {
        Path file = getBucketFile(bucket);
        file.toFile().deleteOnExit();
        output = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
        outputsByBucket.put(bucket, output);
      }
      output.writeBoolean(isTableRow);
      row.writeTo(output);
      entryCounts[bucket]++;
    } catch (IOException e) {
      throw createFileException(directory, e);
    }
  }

  /**
   * Returns false, and reports nothing, if the keys of {@code bucket} exceed {@code maxHeapBytes}.
   */
  private boolean tryJoinInMemory(int bucket, Consumer<RowPair> pairConsumer) throws IOException {
    Map<String, RowPair> pairsByKey = new HashMap<>();
    AtomicLong heapBytes = new AtomicLong();
    boolean isComplete =
        readBucket(
            bucket,
            (isTableRow, row) -> {
              RowPair pair = pairsByKey.get(row.key());
              if (pair == null) {
                pair = new RowPair(null, null);
                heapBytes.addAndGet(2L * (ENTRY_OVERHEAD_BYTES + row.countCharacters()));
              }
              pairsByKey.put(
                  row.key(),
                  isTableRow
                      ? new RowPair(row, pair.topicRow())
                      : new RowPair(pair.tableRow(), row.isDeleted() ? null : row));
              // No partitioning can split a single key.
              return heapBytes.get() <= maxHeapBytes || pairsByKey.size() == 1;
            });
    if (isComplete) {
      pairsByKey.values().stream().filter(pair -> !pair.isEqual()).forEach(pairConsumer);
    }
    return isComplete;
  }

  /** Returns whether {@code visitor} accepted every entry. */
  private boolean readBucket(int bucket, EntryVisitor visitor) throws IOException {
    try (DataInputStream input =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(getBucketFile(bucket))))) {
      for (long index = 0; index < entryCounts[bucket]; index++) {
        if (!visitor.visit(input.readBoolean(), RowFingerprint.readFrom(input))) {
          return false;
        }
      }
      return true;
    }
  }

  private Path getBucketFile(int bucket) {
    return directory.resolve("bucket-" + bucket);
  }

  private static AdminException createFileException(Path directory, IOException cause) {
    return new AdminException(
        ErrorKind.FAILED,
        "The temporary files of the comparison failed in %s: %s. Free some space there, or set JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=DIRECTORY."
            .formatted(directory, cause),
        cause);
  }
}
