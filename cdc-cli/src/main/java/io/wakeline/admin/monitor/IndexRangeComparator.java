package io.wakeline.admin.monitor;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.DefinitionGateway;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.progress.SilentProgress;
import io.wakeline.admin.validation.RangeComparison;
import io.wakeline.admin.verify.DocumentDifference;
import io.wakeline.admin.verify.VerificationRequest;
import io.wakeline.admin.verify.VerificationResult;
import io.wakeline.admin.verify.VerificationService;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.token.TokenRange;
import io.wakeline.topic.TokenRangePartitioner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/** Compares token ranges with the index of each sink, through the {@link VerificationService}. */
public final class IndexRangeComparator implements RangeComparator {
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(1);

  /** The row count is estimated from the first of this many equal token ranges. */
  private static final int SAMPLE_RANGE_COUNT = 1 << 16;

  private static final int MAX_EXAMPLE_COUNT = 3;
  private static final int MAX_EXAMPLE_LENGTH = 100;

  private final CassandraGateway cassandra;
  private final DefinitionGateway definitions;
  private final TableRowReaderFactory rowReaders;
  private final SearchGatewayPool searchGateways;
  private final VerificationService verification;
  private final int rowsPerSecond;

  public IndexRangeComparator(
      CassandraGateway cassandra,
      DefinitionGateway definitions,
      TableRowReaderFactory rowReaders,
      SearchGatewayPool searchGateways,
      VerificationService verification,
      int rowsPerSecond) {
    this.cassandra = cassandra;
    this.definitions = definitions;
    this.rowReaders = rowReaders;
    this.searchGateways = searchGateways;
    this.verification = verification;
    this.rowsPerSecond = rowsPerSecond;
  }

  @Override
  public void requireCdc(TablePipeline pipeline) {
    cassandra.requireCdc(pipeline.table());
  }

  @Override
  public boolean isDefinitionCurrent(TablePipeline pipeline) {
    return definitions
            .readDefinition(pipeline.dataTopic())
            .map(StoredDefinition::revision)
            .orElse(0L)
        == pipeline.definition().revision();
  }

  @Override
  public long estimateRowCount(TablePipeline pipeline) {
    TokenRange sampleRange =
        new TokenRange(Long.MIN_VALUE, TokenRangePartitioner.getLastToken(0, SAMPLE_RANGE_COUNT));
    return countRows(pipeline, sampleRange) * SAMPLE_RANGE_COUNT;
  }

  @Override
  public RangeComparison compareRange(
      TablePipeline pipeline, TokenRange range, ResyncSignal repairSignal) {
    return compareEachSink(
        pipeline,
        range,
        (request, consumer) -> verification.planRepair(request, repairSignal, consumer));
  }

  @Override
  public RangeComparison repairRange(
      TablePipeline pipeline, TokenRange range, ResyncSignal repairSignal) {
    return compareEachSink(
        pipeline,
        range,
        (request, consumer) -> verification.repairTable(request, repairSignal, consumer));
  }

  private RangeComparison compareEachSink(
      TablePipeline pipeline,
      TokenRange range,
      BiFunction<VerificationRequest, Consumer<DocumentDifference>, VerificationResult>
          comparison) {
    long startMillis = System.currentTimeMillis();
    long rowCount = 0;
    long differenceCount = 0;
    List<String> examples = new ArrayList<>();
    for (TablePipeline sinkPipeline : pipeline.listSinkPipelines()) {
      // A sink creates the index only at the table's first row.
      if (searchGateways.getGateway(sinkPipeline).findIndex(pipeline.table()).isEmpty()
          && countRows(pipeline, range) == 0) {
        continue;
      }
      VerificationResult result =
          comparison.apply(
              new VerificationRequest(
                  sinkPipeline,
                  CATCH_UP_TIMEOUT,
                  /* requiresRecheck= */ true,
                  new SilentProgress(),
                  range,
                  this::throttlePage),
              difference -> {
                if (examples.size() < MAX_EXAMPLE_COUNT) {
                  examples.add(
                      difference.kind()
                          + " "
                          + StringUtils.abbreviate(difference.documentId(), MAX_EXAMPLE_LENGTH));
                }
              });
      rowCount = result.rowCount();
      differenceCount += result.getDifferenceCount();
    }
    return new RangeComparison(startMillis, rowCount, differenceCount, examples);
  }

  private long countRows(TablePipeline pipeline, TokenRange range) {
    AtomicLong rowCount = new AtomicLong();
    rowReaders
        .openReader(pipeline)
        .readTokenRange(
            range.getFirstToken(),
            range.getLastToken(),
            (rows, hasValues, isLast) -> {
              rowCount.addAndGet(rows.size());
              throttlePage(rows.size());
            });
    return rowCount.get();
  }

  /** Only one thread validates, so this pause limits the rate over all tables. */
  private void throttlePage(int rowCount) {
    PollingDeadline.sleep(Duration.ofSeconds(rowCount).dividedBy(rowsPerSecond));
  }
}
