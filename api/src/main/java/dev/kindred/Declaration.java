package dev.kindred;

/** What a schema is made of: an index, a rule, or another schema. */
public sealed interface Declaration permits Index, KindRule, Schema {}
