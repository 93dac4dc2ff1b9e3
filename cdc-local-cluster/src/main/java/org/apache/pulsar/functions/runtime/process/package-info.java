/** An extension of Pulsar's process runtime, whose runtime class is package-private. */
@NullMarked
package org.apache.pulsar.functions.runtime.process;

import org.jspecify.annotations.NullMarked;
