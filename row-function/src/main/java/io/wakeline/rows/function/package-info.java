/** The entry point of the Pulsar Function. */
@NullMarked
package io.wakeline.rows.function;

import org.jspecify.annotations.NullMarked;
