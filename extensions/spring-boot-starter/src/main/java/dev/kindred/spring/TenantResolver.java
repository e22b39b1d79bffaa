package dev.kindred.spring;

import org.jspecify.annotations.Nullable;

/** A bean that says whose request a thread is serving. It is asked on each call of a repository. */
@FunctionalInterface
public interface TenantResolver {
  /**
   * The tenant's namespace; the empty string is the default one. Null refuses the call, so that
   * work without a tenant never ends up in another's data.
   */
  @Nullable String namespace();
}
