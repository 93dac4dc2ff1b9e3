package io.wakeline.rows.spi;

/**
 * A message of a diff topic.
 *
 * @param key the key columns, as a JSON object
 * @param envelope the payload, in JSON
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public record DiffMessage(
    long sequence, String position, String key, byte[] envelope, EventHeader header) {}
