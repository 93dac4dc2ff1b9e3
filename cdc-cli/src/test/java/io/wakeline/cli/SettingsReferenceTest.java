package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.config.ConfigSection;
import io.wakeline.agent.config.AgentConfigOptions;
import io.wakeline.agent.config.AgentParameters;
import io.wakeline.rows.config.RowSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Generates {@code docs/settings.md}, and fails if the page does not match the code. */
class SettingsReferenceTest {
  private static final Path SETTINGS_PAGE = Path.of("../docs/settings.md");
  private static final String REGENERATE_COMMAND =
      "mvn -q -pl cdc-cli -am test -Dtest=SettingsReferenceTest -Dregenerate";
  private static final String TEMPLATE =
      """
      # Settings

      <!-- Generated from the code. To update it: %s -->

      An unknown name is refused, with the nearest known one. Nested maps are read as dotted names.
      Give a secret as `${file:PATH}` or `${env:NAME}`, since Pulsar logs a connector's settings. A
      connector also takes it from a Pulsar secret of the same name.

      ## Agent

      Parameters follow the jar: `-javaagent:cdc-agent.jar=name=value,name=value`, where `\\,` is a
      comma. Each also has a variable, which the parameter overrides: `topicPrefix` is
      `%s`. The exceptions are `%s` for `cdcPollIntervalMs`,
      `%s` for `cdcWorkingDir` and `%s` for `useKeyStoreTls`.

      %s
      ## Source and function

      These go in a source's `configs` or a function's `userConfig`.

      %s
      ## Sink

      These go in the sink's `configs`.

      %s
      ## Row function

      These go in the `userConfig` of the [row function](row-topics.md).

      %s
      ## The cdc command

      Its settings have four sections, as in [deploy/cdc.yaml](../deploy/cdc.yaml). `source` and `sink`
      take the settings above, except `keyspace`, `table` and `events.topic`. `sink.elasticSearchUrl`
      defaults to `http://127.0.0.1:9200`. A flag overrides a variable, and a variable the file.

      | Given as | Example |
      |---|---|
      | A file, named by `--config` or `WAKELINE_CONFIG` | `source: {loadBalancing: {localDc: east}}` |
      | A variable | `WAKELINE_SOURCE_LOAD_BALANCING_LOCAL_DC=east` |
      | A flag | `--set source.loadBalancing.localDc=east` |

      The `login` section holds the command's own credentials, which no connector receives. Without
      it, the command logs in as `source` and `sink` say.

      %s
      The `pulsar` section:

      %s""";

  @Test
  void matchesTheConfigDefinitions() throws IOException {
    String generated =
        TEMPLATE.formatted(
            REGENERATE_COMMAND,
            AgentParameters.toEnvironmentVariableName("topicPrefix"),
            AgentParameters.toEnvironmentVariableName("cdcPollIntervalMs"),
            AgentParameters.toEnvironmentVariableName("cdcWorkingDir"),
            AgentParameters.toEnvironmentVariableName("useKeyStoreTls"),
            AgentConfigOptions.CATALOG.toMarkdown(),
            ConfigSection.SOURCE.getDefinition().toMarkdown(),
            ConfigSection.SINK.getDefinition().toMarkdown(),
            RowSettings.CATALOG.toMarkdown(),
            ConfigSection.LOGIN.getDefinition().toMarkdown(),
            ConfigSection.PULSAR.getDefinition().toMarkdown());
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(SETTINGS_PAGE, generated);
    }
    assertThat(Files.readString(SETTINGS_PAGE))
        .withFailMessage("docs/settings.md is stale. Run: " + REGENERATE_COMMAND)
        .isEqualToNormalizingNewlines(generated);
  }
}
