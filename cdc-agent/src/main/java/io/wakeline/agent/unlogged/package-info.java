/**
 * Tracks what the commit log does not hold: token ranges that changed without a logged mutation,
 * and token ranges whose TTLs have yet to be read from the node's own storage.
 */
@NullMarked
package io.wakeline.agent.unlogged;

import org.jspecify.annotations.NullMarked;
