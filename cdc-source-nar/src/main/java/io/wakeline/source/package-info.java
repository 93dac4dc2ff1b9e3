/** The Pulsar IO source that hosts the engine. */
@NullMarked
package io.wakeline.source;

import org.jspecify.annotations.NullMarked;
