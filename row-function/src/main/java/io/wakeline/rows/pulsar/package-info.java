/** Implements the interfaces of the tasks with the Pulsar client. */
@NullMarked
package io.wakeline.rows.pulsar;

import org.jspecify.annotations.NullMarked;
