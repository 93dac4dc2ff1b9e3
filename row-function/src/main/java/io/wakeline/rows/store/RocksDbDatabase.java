package io.wakeline.rows.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The RocksDB database of one instance, in which each topic partition has a key prefix. Its memory
 * is outside the heap, and shared by all partitions. Thread-safe.
 *
 * <p>Writes are logged but not synced, so a power loss leaves an earlier, consistent state. Any
 * failure deletes the database, which is only a cache. The read lock is held during each native
 * call, because closing the database under one would crash the process.
 */
public final class RocksDbDatabase implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RocksDbDatabase.class);
  private static final int BLOOM_BITS_PER_KEY = 10;
  private static final byte[] ABOVE_ALL_KEYS = {(byte) 0xff};

  private final Path directory;
  private final LRUCache blockCache;
  private final BloomFilter bloomFilter;
  private final Options options;
  private final WriteOptions writeOptions;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  // Guarded by lock.
  private @Nullable RocksDB database;
  private boolean closed;

  private interface NativeCall<T extends @Nullable Object> {
    T call() throws RocksDBException;
  }

  /** Creates a database that is opened at its first use, and uses about {@code memoryBytes}. */
  public RocksDbDatabase(Path directory, long memoryBytes) {
    RocksDB.loadLibrary();
    this.directory = directory;
    this.blockCache = new LRUCache(memoryBytes / 2, 2);
    this.bloomFilter = new BloomFilter(BLOOM_BITS_PER_KEY);
    this.writeOptions = new WriteOptions();
    this.options =
        new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(memoryBytes / 4)
            .setMaxWriteBufferNumber(2)
            .setMemtablePrefixBloomSizeRatio(0.02)
            .setMemtableWholeKeyFiltering(true)
            .setCompressionType(CompressionType.LZ4_COMPRESSION)
            .setLevelCompactionDynamicLevelBytes(true)
            .setKeepLogFileNum(2)
            .setMaxLogFileSize(8 << 20)
            .setTableFormatConfig(
                new BlockBasedTableConfig().setBlockCache(blockCache).setFilterPolicy(bloomFilter));
  }

  /** Returns the map named {@code name}. It is unusable after any failure of the database. */
  public OrderedStore openStore(String name) throws IOException {
    lock.writeLock().lock();
    try {
      if (closed) {
        throw new IOException("The store in " + directory + " is closed.");
      }
      RocksDB opened = database != null ? database : openDatabase();
      database = opened;
      return new PrefixedStore(
          opened, UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getMostSignificantBits());
    } finally {
      lock.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      closed = true;
      if (database != null) {
        database.close();
        database = null;
      }
      options.close();
      writeOptions.close();
      bloomFilter.close();
      blockCache.close();
    } finally {
      lock.writeLock().unlock();
    }
  }

  private RocksDB openDatabase() throws IOException {
    try {
      // The store holds the rows of tables, and its default location is a shared directory.
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      return RocksDB.open(options, directory.toString());
    } catch (RocksDBException | IOException e) {
      destroyDatabase();
      throw describeFailure(e);
    }
  }

  /** Deletes the files, unless another process holds their lock. */
  private void destroyDatabase() {
    try {
      RocksDB.destroyDB(directory.toString(), options);
    } catch (RocksDBException e) {
      LOG.warn("Cannot delete the store in {}: {}", directory, e.getMessage());
    }
  }

  private IOException describeFailure(Exception cause) {
    return new IOException(
        "The store in %s has failed. It is rebuilt from the row topics. If this repeats, set stateDirectory to a writable disk with free space"
            .formatted(directory),
        cause);
  }

  @SuppressWarnings("ReferenceEquality") // A failed database is replaced by another instance.
  private <T extends @Nullable Object> T callDatabase(RocksDB expected, NativeCall<T> call)
      throws IOException {
    RocksDBException failure;
    lock.readLock().lock();
    try {
      if (database != expected) {
        throw new IOException("The store in " + directory + " was closed or deleted.");
      }
      return call.call();
    } catch (RocksDBException e) {
      failure = e;
    } finally {
      lock.readLock().unlock();
    }
    lock.writeLock().lock();
    try {
      if (database == expected) {
        database = null;
        expected.close();
        destroyDatabase();
      }
    } finally {
      lock.writeLock().unlock();
    }
    throw describeFailure(failure);
  }

  private final class PrefixedStore implements OrderedStore {
    private final RocksDB owner;
    private final long prefix;

    PrefixedStore(RocksDB owner, long prefix) {
      this.owner = owner;
      this.prefix = prefix;
    }

    @Override
    public byte @Nullable [] getValue(byte[] key) throws IOException {
      return callDatabase(owner, () -> owner.get(addPrefix(key)));
    }

    @Override
    public void scanEntries(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor)
        throws IOException {
      callDatabase(
          owner,
          () -> {
            // Without the bound, a short scan would skip over all the tombstones that follow it.
            try (Slice upperBound = new Slice(addPrefix(to));
                ReadOptions readOptions = new ReadOptions().setIterateUpperBound(upperBound);
                RocksIterator iterator = owner.newIterator(readOptions)) {
              for (iterator.seek(addPrefix(from)); iterator.isValid(); iterator.next()) {
                byte[] key = iterator.key();
                if (!visitor.test(
                    Arrays.copyOfRange(key, Long.BYTES, key.length), iterator.value())) {
                  break;
                }
              }
              iterator.status();
              return true;
            }
          });
    }

    @Override
    public void writeEntries(Map<byte[], byte[]> changes) throws IOException {
      callDatabase(
          owner,
          () -> {
            try (WriteBatch batch = new WriteBatch()) {
              for (Map.Entry<byte[], byte[]> change : changes.entrySet()) {
                if (change.getValue().length == 0) {
                  batch.delete(addPrefix(change.getKey()));
                } else {
                  batch.put(addPrefix(change.getKey()), change.getValue());
                }
              }
              owner.write(writeOptions, batch);
              return true;
            }
          });
    }

    @Override
    public void deleteAll() throws IOException {
      callDatabase(
          owner,
          () -> {
            owner.deleteRange(writeOptions, addPrefix(new byte[0]), addPrefix(ABOVE_ALL_KEYS));
            return true;
          });
    }

    private byte[] addPrefix(byte[] key) {
      return ByteBuffer.allocate(Long.BYTES + key.length).putLong(prefix).put(key).array();
    }
  }
}
