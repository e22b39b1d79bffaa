/** The entity API, and the contract of its backends. */
module dev.kindred {
  requires java.xml;
  requires static com.fasterxml.jackson.core;
  requires static com.google.guice;
  requires static io.opentelemetry.api;
  requires static io.opentelemetry.context;
  requires static org.yaml.snakeyaml;
  requires static org.jspecify;

  exports dev.kindred;
  exports dev.kindred.spi;
  exports dev.kindred.spi.bulk;
  exports dev.kindred.spi.support;

  uses dev.kindred.spi.BackendProvider;
  uses dev.kindred.spi.support.SearchRule.Tokenizer;
}
