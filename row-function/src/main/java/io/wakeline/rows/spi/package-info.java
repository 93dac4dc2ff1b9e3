/** The interfaces through which the tasks reach Pulsar, and the messages that pass through them. */
@NullMarked
package io.wakeline.rows.spi;

import org.jspecify.annotations.NullMarked;
