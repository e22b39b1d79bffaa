package dev.kindred.examples.tracker;

import dev.kindred.Store;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.springframework.data.domain.AuditorAware;
import org.springframework.data.repository.CrudRepository;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Gives out sessions, and asks for one on each request. It believes whatever name it is told. */
// doc:start tracker-sign-in
@RestController
class SignIn implements HandlerInterceptor, WebMvcConfigurer, AuditorAware<String> {
  interface Sessions extends CrudRepository<Session, String> {}

  private final Sessions sessions;
  private final Clock clock;
  private final HttpServletRequest current;

  SignIn(Sessions sessions, Store store, HttpServletRequest current) {
    this.sessions = sessions;
    this.clock = store.clock();
    this.current = current;
  }

  @PostMapping("/sessions")
  Session signIn(@RequestParam String user) {
    Instant until = clock.instant().plus(Duration.ofHours(8));
    return sessions.save(new Session(UUID.randomUUID().toString(), user, until));
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this).excludePathPatterns("/sessions", "/error");
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object to) {
    Session session =
        Optional.ofNullable(request.getHeader("Session"))
            .flatMap(sessions::findById)
            .orElseThrow(() -> new ResponseStatusException(HttpStatus.UNAUTHORIZED));
    request.setAttribute("user", session.user());
    return true;
  }

  @Override
  public Optional<String> getCurrentAuditor() {
    return RequestContextHolder.getRequestAttributes() == null
        ? Optional.empty()
        : Optional.ofNullable((String) current.getAttribute("user"));
  }
}
// doc:end
