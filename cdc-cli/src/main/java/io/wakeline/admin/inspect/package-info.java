/**
 * Shows row data to an operator: a key beside its document, previews, recent events and dead
 * letters. Excluded, hashed and dropped columns stay hidden.
 */
@NullMarked
package io.wakeline.admin.inspect;

import org.jspecify.annotations.NullMarked;
