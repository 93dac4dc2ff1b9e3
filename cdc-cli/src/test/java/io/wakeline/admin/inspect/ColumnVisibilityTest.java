package io.wakeline.admin.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.runtime.definition.IndexDefinition;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnVisibilityTest {
  private static final IndexDefinition INDEX =
      DefinitionDraft.fromYaml(
              new CassandraTableName("a", "b"),
              """
          tables:
            a.b:
              index:
                fields:
                  phone_hash: {from: phone, hash: sha256}
                  cost: {drop: true}
                  margin: {expression: row.price - row.cost}
                  contact: {from: email}
                  domain: {expression: "row.email.split('@')[1]"}
          """)
          .getEntry()
          .definition()
          .index();

  /** Another definition hides {@code email}, which {@code INDEX} still reads. */
  private static final ColumnVisibility VISIBILITY =
      new ColumnVisibility(Set.of("id", "price", "a.b", "phone", "cost", "email"), Set.of())
          .hideColumns(ColumnVisibility.listHiddenColumns(INDEX))
          .hideColumns(Set.of("email"));

  @ParameterizedTest
  @ValueSource(strings = {"id", "price", "price_as_keyword", "a%2Eb", "margin"})
  void showsPublishedAndDerivedFields(String name) {
    assertThat(VISIBILITY.isFieldVisible(name, INDEX)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "phone",
        "phone_hash",
        "phone_as_long",
        "cost",
        "email",
        "contact",
        "domain",
        "former_column"
      })
  void hidesEveryFieldThatMayHoldAHiddenColumn(String name) {
    assertThat(VISIBILITY.isFieldVisible(name, INDEX)).isFalse();
  }

  @Test
  void showsUnknownFieldsIfNothingIsHidden() {
    assertThat(
            new ColumnVisibility(Set.of("id"), Set.of())
                .isFieldVisible("added", IndexDefinition.DEFAULT))
        .isTrue();
  }

  @Test
  void findsHiddenColumnsInReasonsAsWords() {
    assertThat(VISIBILITY.mentionsHiddenColumn("failed to parse field [email]: 'a@b'")).isTrue();
    assertThat(VISIBILITY.mentionsHiddenColumn("failed to parse field [emailed]")).isFalse();
  }
}
