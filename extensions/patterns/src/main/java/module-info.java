/** Task queues, change feeds, counters, unique lookups and search. */
module dev.kindred.patterns {
  requires transitive dev.kindred;
  requires com.cronutils;
  requires static com.google.guice;
  requires static org.apache.lucene.analysis.common;
  requires static org.apache.lucene.core;
  requires static org.jspecify;

  exports dev.kindred.patterns;

  provides dev.kindred.spi.support.SearchRule.Tokenizer with
      dev.kindred.patterns.internal.DefaultTokenizer;
}
