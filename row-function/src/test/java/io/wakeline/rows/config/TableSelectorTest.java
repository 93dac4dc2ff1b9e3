package io.wakeline.rows.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.config.Configuration;
import io.wakeline.rows.config.TableSelector.TableOutputs;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.EngineCheckpointBuilder;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableSelectorTest {
  private static final String DATA_TOPIC = TopicNames.DATA_PREFIX + "ks.t";
  private static final String IDLE_INPUT = TopicNames.getRowFunctionInput(DATA_TOPIC);
  private static final EngineCheckpoint CHECKPOINT =
      new EngineCheckpointBuilder().keyspace("ks").table("t").dataTopic(DATA_TOPIC).build();

  @Test
  void selectsNoTableWithoutADefinition() {
    assertThat(
            createSelector(IDLE_INPUT, Map.of("diffTopic", true))
                .selectOutputs(CHECKPOINT, Optional.empty()))
        .isEmpty();
  }

  @Test
  void selectsTheDataTopicsAmongItsInputs() {
    for (String input :
        List.of(DATA_TOPIC, "public/astracdc/data-ks.t", TopicNames.DATA_PREFIX + ".*")) {
      assertThat(
              createSelector(input, Map.of("diffTopic", true))
                  .selectOutputs(CHECKPOINT, Optional.empty()))
          .contains(new TableOutputs(true, List.of()));
    }
  }

  @Test
  void aStoredDefinitionTakesPrecedence() {
    TableSelector selector =
        createSelector(IDLE_INPUT, Map.of("tables", Map.of("ks.*", Map.of("rowTopic", true))));

    assertThat(selector.selectOutputs(CHECKPOINT, Optional.empty()))
        .contains(new TableOutputs(false, List.of()));
    assertThat(
            selector.selectOutputs(
                CHECKPOINT,
                Optional.of(StoredDefinition.of(TableDefinition.DEFAULT, SourceLines.NONE))))
        .isEmpty();
  }

  @Test
  void rejectsAnAdminUrlThatIsNotPlainHttp() {
    for (String url :
        List.of("pulsar://127.0.0.1:6650", "http://", "http://user:password@127.0.0.1")) {
      assertThatThrownBy(
              () ->
                  new Configuration(RowSettings.CATALOG, Map.of("adminUrl", url)).throwIfInvalid())
          .hasMessageContaining("adminUrl");
    }
  }

  private static TableSelector createSelector(String input, Map<String, ?> settings) {
    return TableSelector.of(List.of(input), new Configuration(RowSettings.CATALOG, settings));
  }
}
