import { h } from "preact";

/**
 * Element factories by tag name: `tags.div({ class: "x" }, ...children)`. A string child always
 * becomes a text node, so names and values from tables are never parsed as markup.
 */
export const tags = new Proxy({}, { get: (_target, name) => h.bind(null, name) });
