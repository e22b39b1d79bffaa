package dev.kindred;

/** What {@link Schema#of} takes: an index, a rule, or another schema. */
public sealed interface Declaration permits Index, KindRule, Schema {}
