/** The backend on Amazon DynamoDB. */
module dev.kindred.dynamodb {
  requires transitive dev.kindred;
  requires transitive software.amazon.awssdk.services.dynamodb;
  requires software.amazon.awssdk.auth;
  requires software.amazon.awssdk.awscore;
  requires software.amazon.awssdk.core;
  requires software.amazon.awssdk.http;
  requires software.amazon.awssdk.http.apache5;
  requires software.amazon.awssdk.identity.spi;
  requires software.amazon.awssdk.profiles;
  requires software.amazon.awssdk.regions;
  requires software.amazon.awssdk.utils;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.dynamodb;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.dynamodb.DynamoDbProvider;
}
