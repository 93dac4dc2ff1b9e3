package io.wakeline.admin.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorNamesTest {
  private static final List<CassandraTableName> TABLES =
      Stream.of(
              "ks.t",
              "ks.T",
              "a_b.c",
              "a.b_c",
              "_._",
              "shared.t1",
              "shop.order_items",
              "k".repeat(48) + "." + "t".repeat(47) + "1",
              "k".repeat(48) + "." + "t".repeat(47) + "2")
          .map(CassandraTableName::parse)
          .toList();

  @ParameterizedTest
  @CsvSource({
    "public, astracdc, 33",
    "My_Tenant, cdc, 26",
    "tenant-of-sixteen, namespace-of-14, 16"
  })
  void namesAreDistinctDnsLabelsThatFitTheJobName(
      String tenant, String namespace, int expectedMaxLength) {
    ConnectorNames names = new ConnectorNames(tenant, namespace);
    List<String> allNames = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (CassandraTableName table : TABLES) {
        ConnectorId id =
            new ConnectorId(kind, tenant, namespace, names.formatDedicatedName(kind, table));
        assertThat(TABLES.stream().filter(other -> ConnectorNames.isDedicatedName(id, other)))
            .containsExactly(table);
        assertThat(ConnectorNames.isSharedName(id)).isFalse();
        allNames.add(id.name());
      }
      ConnectorId sharedId =
          new ConnectorId(kind, tenant, namespace, names.formatSharedName(kind, 1));
      assertThat(ConnectorNames.isSharedName(sharedId)).isTrue();
      allNames.add(sharedId.name());
    }

    assertThat(allNames)
        .doesNotHaveDuplicates()
        .allSatisfy(
            name ->
                assertThat(name)
                    .matches("[a-z]+(-[a-z0-9]+)+")
                    .hasSizeLessThanOrEqualTo(expectedMaxLength));
  }

  @Test
  void recognizesTheNamesOfTheFirstRelease() {
    ConnectorId id = new ConnectorId(Kind.SINK, "public", "astracdc", "wakeline-sink-ks.t");

    assertThat(TABLES.stream().filter(table -> ConnectorNames.isDedicatedName(id, table)))
        .containsExactly(new CassandraTableName("ks", "t"));
  }
}
