/**
 * What the sink and the row function need to follow a data topic: its consumer, the engine's
 * checkpoints, and the watermark and gaps that follow from both.
 */
@NullMarked
package io.wakeline.runtime.follower;

import org.jspecify.annotations.NullMarked;
