package dev.kindred.examples.tracker;

import dev.kindred.spring.TenantResolver;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Takes the tenant from a header. A session is stored in its tenant, so it opens no other. */
// doc:start tracker-tenants
@Component
class Tenants implements TenantResolver {
  private final HttpServletRequest request;

  Tenants(HttpServletRequest request) {
    this.request = request;
  }

  @Override
  public String namespace() {
    String tenant = request.getHeader("Tenant");
    if (tenant == null || !tenant.matches("[a-z0-9]{1,30}")) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "Name a Tenant in a header");
    }
    return tenant;
  }
}
// doc:end
