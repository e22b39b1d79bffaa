/** Resumable bulk jobs. */
module dev.kindred.jobs {
  requires transitive dev.kindred;
  requires static org.jspecify;

  exports dev.kindred.jobs;
}
