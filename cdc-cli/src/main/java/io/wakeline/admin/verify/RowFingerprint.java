package io.wakeline.admin.verify;

import io.wakeline.admin.text.JsonFormatter;
import io.wakeline.row.RowSchema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One row of a table, or one message of its row topic, without its values.
 *
 * @param key the encoded key, as Base64; consumers identify a row by it
 * @param keyText the key columns as JSON, for display
 * @param rowPosition empty for a message that the row function did not write
 * @param digest a hash of the non-null columns, or {@link #DELETED}
 */
record RowFingerprint(String key, String keyText, String rowPosition, String digest) {
  static final String DELETED = "";

  /** The digest of a table's row that cannot be encoded. It equals that of no message. */
  static final String UNCONVERTIBLE = "unconvertible";

  private static final String UNDECODABLE = "undecodable";
  private static final int DIGEST_BYTES = 16;

  /**
   * Returns the fingerprint of an encoded row, or of a delete if {@code value} is null or empty.
   */
  static RowFingerprint of(
      RowSchema schema, byte[] key, byte @Nullable [] value, String rowPosition) {
    return new RowFingerprint(
        encodeKey(key),
        JsonFormatter.toJson(schema.decodeKey(key)),
        rowPosition,
        value == null || value.length == 0 ? DELETED : computeDigest(schema.decodeRow(key, value)));
  }

  /** Returns the fingerprint of a message that has no row schema, or does not fit its own. */
  static RowFingerprint ofUndecodable(byte[] key, byte @Nullable [] value) {
    return new RowFingerprint(
        encodeKey(key),
        "(a message that is not a row, with the Base64 key '" + encodeKey(key) + "')",
        "",
        value == null || value.length == 0 ? DELETED : UNDECODABLE);
  }

  static RowFingerprint readFrom(DataInput input) throws IOException {
    return new RowFingerprint(readText(input), readText(input), readText(input), readText(input));
  }

  void writeTo(DataOutput output) throws IOException {
    for (String text : List.of(key, keyText, rowPosition, digest)) {
      // writeUTF is limited to 64 KiB, which a key can exceed.
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      output.writeInt(bytes.length);
      output.write(bytes);
    }
  }

  boolean isDeleted() {
    return digest.equals(DELETED);
  }

  int countCharacters() {
    return key.length() + keyText.length() + rowPosition.length() + digest.length();
  }

  /** An unchanged row keeps its schema when a column is added, so null columns are left out. */
  private static String computeDigest(Map<String, @Nullable Object> row) {
    Map<String, Object> columns = new TreeMap<>();
    row.forEach(
        (name, value) -> {
          if (value != null) {
            columns.put(name, value);
          }
        });
    byte[] digest = DigestUtils.sha256(JsonFormatter.toJson(columns));
    return HexFormat.of().formatHex(digest, 0, DIGEST_BYTES);
  }

  private static String encodeKey(byte[] key) {
    return Base64.getEncoder().encodeToString(key);
  }

  private static String readText(DataInput input) throws IOException {
    byte[] bytes = new byte[input.readInt()];
    input.readFully(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
