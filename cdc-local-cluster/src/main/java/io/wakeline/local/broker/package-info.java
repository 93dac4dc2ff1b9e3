/** Code that runs in the JVM of a local broker, with only Pulsar's libraries on the class path. */
@NullMarked
package io.wakeline.local.broker;

import org.jspecify.annotations.NullMarked;
