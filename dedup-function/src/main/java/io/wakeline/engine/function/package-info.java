/** The Pulsar Function that hosts the engine. */
@NullMarked
package io.wakeline.engine.function;

import org.jspecify.annotations.NullMarked;
