package dev.kindred.dynamodb;

import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.CredentialUtils;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * The client's credentials, with their failures told apart: a request that could not be signed was
 * not sent, whatever error the provider raised. Thread-safe.
 */
final class Credentials implements AwsCredentialsProvider {
  /** A failure to get credentials. */
  static final class Missing extends SdkClientException {
    private static final long serialVersionUID = 1;

    /** Whether the provider has worked before, and so may well work again. */
    final boolean onRenewal;

    Missing(RuntimeException cause, boolean onRenewal) {
      super(SdkClientException.builder().message(cause.getMessage()).cause(cause));
      this.onRenewal = onRenewal;
    }
  }

  private final IdentityProvider<? extends AwsCredentialsIdentity> provider;
  private volatile boolean worked;

  Credentials(IdentityProvider<? extends AwsCredentialsIdentity> provider) {
    this.provider = provider;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    try {
      AwsCredentials credentials =
          CredentialUtils.toCredentials(
              CompletableFutureUtils.joinLikeSync(provider.resolveIdentity()));
      worked = true;
      return credentials;
    } catch (RuntimeException e) {
      throw new Missing(e, worked || Thread.currentThread().isInterrupted());
    }
  }
}
